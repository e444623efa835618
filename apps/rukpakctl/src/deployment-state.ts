import { findCondition, isCurrentlyTrue } from '@rukpak/api';
import type { BundleDeployment, Condition, ConditionType } from '@rukpak/api';

export type Verdict = { state: 'installed' | 'waiting' | 'failed'; message: string };

/** The one thing most worth knowing about the deployment now. */
export function summaryOf(deployment: BundleDeployment): string {
  const { metadata, spec } = deployment;
  const [installed, health] = [findCondition(deployment, 'Installed'), findCondition(deployment, 'Healthy')];
  if (metadata.deletionTimestamp) {
    if (installed?.reason.startsWith('Uninstall')) return `${installed.reason}: ${installed.message}`;
    return `Uninstalling: waiting for provisioner ${spec.provisionerClassName}`;
  }
  if (spec.suspend) return 'Suspended: no upgrade and no repair';
  const { state, message } = judge(deployment);
  return state === 'installed' && health?.status === 'False' ? `${health.reason}: ${health.message}` : message;
}

/** Goes by conditions of the current generation only: the others describe an earlier spec. */
export function judge(deployment: BundleDeployment): Verdict {
  const current = (type: ConditionType): Condition | undefined => {
    const condition = findCondition(deployment, type);
    return condition?.observedGeneration === deployment.metadata.generation ? condition : undefined;
  };
  const verdict = (state: Verdict['state'], { reason, message }: Condition): Verdict => ({
    state,
    message: `${reason}: ${message}`,
  });
  const [bundle, installed, progressing] = [current('HasValidBundle'), current('Installed'), current('Progressing')];

  if (bundle?.status === 'False') return verdict('failed', bundle);
  if (installed && isCurrentlyTrue(deployment, 'Installed')) return verdict('installed', installed);
  if (deployment.spec.suspend)
    return { state: 'failed', message: `it is suspended: run "rukpakctl resume ${deployment.metadata.name}"` };
  if (progressing) return verdict('waiting', progressing);
  if (installed?.status === 'False') return verdict('failed', installed);
  if (bundle) return verdict('waiting', bundle);
  return { state: 'waiting', message: `waiting for provisioner ${deployment.spec.provisionerClassName}` };
}
