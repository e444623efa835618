import type { Condition } from './types.js';

export type ConditionType =
  | 'Unpacked'
  | 'HasValidBundle'
  | 'Installed'
  | 'Healthy'
  | 'Progressing'
  | 'SourceResolved'
  | 'Verified'
  | 'Deprecated'
  | 'DependenciesMet';

export type Reason =
  | 'UnpackPending'
  | 'UnpackSuccessful'
  | 'UnpackFailed'
  | 'ProcessingFinalizerFailed'
  | 'BundleLoadFailed'
  | 'LookingUp'
  | 'Resolved'
  | 'LookupFailed'
  | 'VersionWithdrawn'
  | 'NoUpgradePath'
  | 'Deprecated'
  | 'CheckingSignature'
  | 'Signed'
  | 'VerificationFailed'
  | 'DependencyMissing'
  | 'AwaitingApproval'
  | 'Held'
  | 'WaitingForProvisioner'
  | 'WaitingForDependencies'
  | 'RollingOut'
  | 'RollingBack'
  | 'Retrying'
  | 'Verifying'
  | 'Pruning'
  | 'Suspended'
  | 'Uninstalling'
  | 'UninstallFailed'
  | 'InstallationSucceeded'
  | 'InstallFailed'
  | 'UpgradeFailed'
  | 'ReconcileFailed'
  | 'Healthy'
  | 'Unhealthy'
  | 'InstallationStatusFalse';

interface Conditioned {
  metadata: { generation?: number };
  status?: { conditions?: Condition[] };
}

export function findCondition(object: Conditioned, type: ConditionType): Condition | undefined {
  return object.status?.conditions?.find((condition) => condition.type === type);
}

/** True for the spec as it stands, not for an earlier one. */
export function isCurrentlyTrue(object: Conditioned, type: ConditionType): boolean {
  const condition = findCondition(object, type);
  return condition?.status === 'True' && condition.observedGeneration === object.metadata.generation;
}
