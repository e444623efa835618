import type { Rendering } from '@rukpak/core';
import { dropStrayFields } from '@rukpak/core/internal';
import type { KubeClient } from '@rukpak/kube';

import type { RegistryBundle } from './bundle.js';
import type { DeploymentDefinition } from './csv.js';

const DEPLOYMENT = { apiVersion: 'apps/v1', kind: 'Deployment' };

/**
 * Converts a bundle without its stray fields. Deployments lose theirs before `deploymentConfig` is merged in, so that
 * a mistake in that, which its author can mend, is still refused.
 */
export async function convertKnownFields<Memo>(
  bundle: RegistryBundle,
  cluster: KubeClient,
  convert: (bundle: RegistryBundle) => Rendering<Memo>,
): Promise<Rendering<Memo>> {
  const { operator, origin } = bundle;
  const objects = operator.deployments.map(({ name, spec }) => ({ ...DEPLOYMENT, metadata: { name }, spec }));
  const origins = new Map(objects.map((object) => [object, origin]));
  const known = await dropStrayFields({ namespace: '', objects, origins, warnings: bundle.warnings }, cluster);
  const deployments = operator.deployments.map((deployment, index) => ({
    ...deployment,
    spec: known.objects[index]?.spec as DeploymentDefinition['spec'],
  }));
  const rendering = convert({ ...bundle, operator: { ...operator, deployments }, warnings: known.warnings ?? [] });
  return dropStrayFields(rendering, cluster, ({ kind }) => kind === DEPLOYMENT.kind);
}
