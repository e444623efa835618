import { isDeepStrictEqual } from 'node:util';

import type { DeploymentConfig } from './config.js';
import type { Container, PodSpec } from './csv.js';

/** Applies `config.deploymentConfig` to a Pod and its regular containers. */
export function configurePod(pod: PodSpec, config: DeploymentConfig): PodSpec {
  const { volumes, tolerations, nodeSelector } = config;
  const { affinity: _, ...rest } = pod;
  const affinity = config.affinity ? overrideAffinity(pod.affinity, config.affinity) : pod.affinity;
  return {
    ...rest,
    containers: pod.containers.map((container) => configureContainer(container, config)),
    ...(volumes && { volumes: replaceByName(pod.volumes, volumes) }),
    ...(tolerations && { tolerations: appendNew(pod.tolerations, tolerations) }),
    ...(nodeSelector && { nodeSelector }),
    ...(affinity && { affinity }),
  };
}

function configureContainer(container: Container, config: DeploymentConfig): Container {
  const { env, envFrom, volumeMounts, resources } = config;
  return {
    ...container,
    ...(env && { env: replaceByName(container.env, env) }),
    ...(envFrom && { envFrom: appendNew(container.envFrom, envFrom) }),
    ...(volumeMounts && { volumeMounts: replaceByName(container.volumeMounts, volumeMounts) }),
    ...(resources && { resources }),
  };
}

/** An entry takes the place of those with its name. Two mounts of one volume may be given, and both stay. */
function replaceByName<Item extends { name?: string | null }>(
  existing: Item[] | null | undefined,
  given: Item[],
): Item[] {
  const merged = [...(existing ?? []), ...given];
  return merged.flatMap((item, index) => {
    const replacements = given.filter(({ name }) => name === item.name);
    if (replacements.length === 0) return [item];
    return merged.findIndex(({ name }) => name === item.name) === index ? replacements : [];
  });
}

function appendNew<Item>(existing: Item[] | null | undefined, given: Item[]): Item[] {
  const merged = [...(existing ?? [])];
  for (const item of given) if (!merged.some((other) => isDeepStrictEqual(item, other))) merged.push(item);
  return merged;
}

/** An empty object clears what it stands for: the whole affinity, or one of its three parts. */
function overrideAffinity(existing: PodSpec['affinity'], given: Record<string, unknown>): PodSpec['affinity'] {
  if (isEmpty(given)) return undefined;
  const parts = Object.entries({ ...existing, ...given }).filter(([, part]) => !isEmpty(part));
  return parts.length > 0 ? Object.fromEntries(parts) : undefined;
}

function isEmpty(value: unknown): boolean {
  return Object.keys(value ?? {}).length === 0;
}
