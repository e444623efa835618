import type { Condition, ConditionType, Reason } from '@rukpak/api';
import { summarize } from '@rukpak/kube';

export interface ConditionUpdate {
  status: Condition['status'];
  reason: Reason;
  message: string;
  /** Default: the resource's generation. */
  observedGeneration?: number;
}

/** `null` removes a condition. One that is not mentioned stays as it is. */
export type ConditionUpdates = Partial<Record<ConditionType, ConditionUpdate | null>>;

export function condition(status: Condition['status'], reason: Reason, message: string): ConditionUpdate {
  return { status, reason, message };
}

/** Healthy speaks of the generation that Installed does, so that waiting for either is right after an upgrade. */
export function healthCondition(
  installed: { status: string; reason: string; observedGeneration?: number } | undefined,
  unhealthy?: string[],
): ConditionUpdate | null | undefined {
  if (!installed || installed.status === 'Unknown') return null;
  const { observedGeneration } = installed;
  // After a failed upgrade, a whole revision may be running all the same.
  if (installed.status === 'False' && !(installed.reason === 'UpgradeFailed' && unhealthy))
    return { ...condition('False', 'InstallationStatusFalse', 'Installed condition is false'), observedGeneration };
  if (!unhealthy) return undefined;
  if (unhealthy.length > 0) return { ...condition('False', 'Unhealthy', summarize(unhealthy)), observedGeneration };
  return { ...condition('True', 'Healthy', 'BundleDeployment is healthy'), observedGeneration };
}
