import { InvalidInput } from '@rukpak/core';

import { leavesBundle, pathFrom } from './layout.js';

export interface KustomizeConfig {
  /** The directory to build, as a clean path within the bundle. The root is the empty string. */
  path: string;
}

/** What Argo CD, Flux and the Helm format have in this place, and where it goes here. */
const ELSEWHERE: [key: RegExp, remedy: string][] = [
  [/^(target|install)?namespace$/i, 'use spec.installNamespace, or "namespace" in the kustomization'],
  [/^patches/i, 'use spec.patches'],
  [/^(images|components|name(prefix|suffix)|common(labels|annotations)|replicas)$/i, 'set it in the kustomization'],
  [/^(values|releasename)/i, 'that is for Helm charts, so check provisionerClassName'],
  [/^recurs/i, 'remove it, as subfolders are always read'],
];

export function readConfig(config: Record<string, unknown> | undefined): KustomizeConfig {
  const { path: given, ...unknown } = config ?? {};
  const problems = Object.keys(unknown).map((key) => {
    const remedy = ELSEWHERE.find(([pattern]) => pattern.test(key))?.[1] ?? 'the only one is spec.config.path';
    return `spec.config.${key} is not a setting of kustomize+v1: ${remedy}`;
  });
  if (problems.length > 0) throw new InvalidInput(problems.join('; '));

  const text = given ?? '';
  if (typeof text !== 'string') {
    throw new InvalidInput('spec.config.path must be one directory, as a string such as "overlays/production"');
  }
  // Flux and Argo CD both take a leading slash for the root of the repository.
  const path = pathFrom('', text.replace(/^\/+/, ''));
  if (leavesBundle(path)) {
    throw new InvalidInput(
      `spec.config.path ${JSON.stringify(text)} leaves the bundle: remove git.directory, and give the path from the root of the repository`,
    );
  }
  return { path };
}
