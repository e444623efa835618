import { HELM_PROVISIONER } from '@rukpak/api';
import { fieldAt, isRecord } from '@rukpak/kube';

import type { Mapping } from './documents.js';
import { BUILTIN_FIELDS, foldKey, slotsAt } from './path-fields.js';

const RUNS_HELM = `would run Helm, and a build runs nothing: install the chart with ${HELM_PROVISIONER}, and put the changes in its spec.patches`;
const FUNCTION_ANNOTATIONS = ['config.kubernetes.io/function', 'config.k8s.io/function'];

/** What a kustomization of generators or transformers may say. With a patch it could change the paths that were checked. */
const LISTING_FIELDS = new Set(
  ['apiVersion', 'kind', 'metadata', 'resources', 'bases', 'namePrefix', 'nameSuffix', 'namespace'].map(foldKey),
);

/** Each begins with the field's name. */
export function chartProblems(kustomization: Mapping): string[] {
  return ['helmCharts[]', 'helmChartInflationGenerator[]']
    .flatMap((pattern) => slotsAt(kustomization, pattern))
    .map(({ field }) => `${field} ${RUNS_HELM}`);
}

/** For a kustomization that is named under `generators`, `transformers` or `validators`. */
export function listingProblems(kustomization: Mapping): string[] {
  return Object.keys(kustomization)
    .filter((key) => !LISTING_FIELDS.has(foldKey(key)))
    .map(
      (key) =>
        `${key} changes the configuration of generators or transformers, so what they read cannot be checked: write them out as they should be, and only list them in "resources"`,
    );
}

/** Undefined for a generator or transformer that may run. */
export function pluginProblem(config: Mapping): string | undefined {
  const { apiVersion, kind } = config;
  if (typeof apiVersion !== 'string' || typeof kind !== 'string') {
    return 'a generator or transformer needs "apiVersion: builtin" and a "kind"';
  }
  if (apiVersion !== 'builtin') {
    return `${kind} (${apiVersion}) is ${pluginType(config)}, and a build runs nothing: commit its output, or use one with "apiVersion: builtin"`;
  }
  if (kind === 'HelmChartInflationGenerator') return `${kind} ${RUNS_HELM}`;
  if (BUILTIN_FIELDS.has(kind)) return undefined;
  return `${kind} is not built into kustomize: use one of ${[...BUILTIN_FIELDS.keys()].join(', ')}`;
}

function pluginType(config: Mapping): string {
  const annotations = fieldAt(config, 'metadata', 'annotations');
  const settings = isRecord(annotations) ? FUNCTION_ANNOTATIONS.map((name) => annotations[name]).find(Boolean) : '';
  const runtime = typeof settings === 'string' ? /\b(exec|container|starlark)\b/.exec(settings)?.[1] : undefined;
  return runtime ? `${runtime === 'exec' ? 'an' : 'a'} ${runtime} plugin` : 'a plugin';
}
