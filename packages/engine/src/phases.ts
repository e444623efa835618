import { groupKindOf, type Kind } from '@rukpak/kube';

import { isBuiltIn } from './served-kinds.js';

const RBAC = 'rbac.authorization.k8s.io';
const ADMISSION = 'admissionregistration.k8s.io';

/** In the order of a rollout. Removal goes backwards. */
const PHASES = ['definitions', 'accounts', 'configuration', 'workloads', 'custom', 'interceptors'] as const;
type Phase = (typeof PHASES)[number];

const KINDS: Partial<Record<Phase, string[]>> = {
  definitions: ['Namespace', 'CustomResourceDefinition.apiextensions.k8s.io'],
  // Apart from configuration: a binding is checked against its role, and a token Secret needs its account.
  accounts: [
    'ServiceAccount',
    `Role.${RBAC}`,
    `ClusterRole.${RBAC}`,
    'LimitRange',
    'ResourceQuota',
    'PriorityClass.scheduling.k8s.io',
    'StorageClass.storage.k8s.io',
    'RuntimeClass.node.k8s.io',
    'IngressClass.networking.k8s.io',
  ],
  configuration: [
    `RoleBinding.${RBAC}`,
    `ClusterRoleBinding.${RBAC}`,
    'ConfigMap',
    'Secret',
    'Service',
    'PersistentVolume',
    'PersistentVolumeClaim',
    'NetworkPolicy.networking.k8s.io',
    'PodDisruptionBudget.policy',
  ],
  // Last, because they stand in the way of other writes until their servers run.
  interceptors: [
    `MutatingWebhookConfiguration.${ADMISSION}`,
    `ValidatingWebhookConfiguration.${ADMISSION}`,
    `MutatingAdmissionPolicyBinding.${ADMISSION}`,
    `ValidatingAdmissionPolicyBinding.${ADMISSION}`,
    'APIService.apiregistration.k8s.io',
  ],
};

const PHASE_BY_KIND = new Map(PHASES.flatMap((phase) => (KINDS[phase] ?? []).map((kind) => [kind, phase])));

function phaseOf(kind: Kind): Phase {
  return PHASE_BY_KIND.get(groupKindOf(kind)) ?? (isBuiltIn(kind) ? 'workloads' : 'custom');
}

/** The items in rollout order. Those of one phase do not depend on each other. */
export function inPhases<T extends Kind>(items: readonly T[]): T[][] {
  const phases = PHASES.map((): T[] => []);
  for (const item of items) phases[PHASES.indexOf(phaseOf(item))]?.push(item);
  return phases.filter((phase) => phase.length > 0);
}

export function isInterceptor(kind: Kind): boolean {
  return phaseOf(kind) === 'interceptors';
}

/** Whether objects of this kind may need the bundle's workloads in order to be read or deleted. */
export function needsWorkloads(kind: Kind): boolean {
  return PHASES.indexOf(phaseOf(kind)) > PHASES.indexOf('workloads');
}
