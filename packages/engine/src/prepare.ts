import { isDeepStrictEqual } from 'node:util';

import {
  Failure,
  SECRET,
  describeRef,
  isKind,
  isRecord,
  keyOf,
  refOf,
  summarize,
  type KubeClient,
  type KubeObject,
} from '@rukpak/kube';

import { collapseListEntries, type Findings } from './list-entries.js';
import { SHARED_ANNOTATION, withMetadata } from './marks.js';
import { resolveScopes } from './served-kinds.js';

export interface Manifests {
  /** For objects that name none. */
  namespace: string;
  objects: readonly KubeObject[];
  hooks?: readonly KubeObject[];
  sharedCrds?: readonly KubeObject[];
  origins?: ReadonlyMap<KubeObject, string>;
  /** Whether an object's kind may come to be served only during the rollout. */
  mayBeUnserved?: (object: KubeObject) => boolean;
}

export interface Prepared {
  /** Shared CRDs are among them, marked as such. */
  objects: KubeObject[];
  hooks: KubeObject[];
  warnings: string[];
}

/** Puts manifests in the form in which they are stored and applied. Throws on every problem at once, before any write. */
export async function prepare(client: KubeClient, manifests: Manifests): Promise<Prepared> {
  const { objects, hooks = [], sharedCrds = [], origins, mayBeUnserved } = manifests;
  const all = [...sharedCrds, ...objects, ...hooks];
  return prepareScoped(manifests, await resolveScopes(client, all, (object) => origins?.get(object), mayBeUnserved));
}

/** The part of `prepare` that needs no cluster. */
export function prepareScoped(manifests: Manifests, isNamespaced: (object: KubeObject) => boolean): Prepared {
  const { objects, hooks = [], sharedCrds = [], origins } = manifests;
  const report: Findings = { warnings: [], problems: [] };

  const prepareAll = (originals: readonly KubeObject[]): KubeObject[] => {
    const unique = new Map<string, { object: KubeObject; origin?: string }>();
    for (const original of originals) {
      const findings: Findings = { warnings: [], problems: [] };
      const namespace = isNamespaced(original) ? original.metadata.namespace || manifests.namespace : undefined;
      const normal = normalize(original, namespace, findings);
      const object = sharedCrds.includes(original)
        ? withMetadata(normal, { annotations: { [SHARED_ANNOTATION]: 'true' } })
        : normal;
      const origin = origins?.get(original);
      const earlier = unique.get(keyOf(refOf(object)));
      if (!earlier) unique.set(keyOf(refOf(object)), { object, origin });
      // Of two subcharts that ship one CRD, Helm installs the first.
      else if (!sharedCrds.includes(original) && !isDeepStrictEqual(earlier.object, object)) {
        const where = earlier.origin ? ` (also in ${earlier.origin})` : '';
        findings.problems.push(`is defined twice with different content${where}: remove one`);
      }
      const subject = `${origin ? `${origin}: ` : ''}${describeRef(refOf(object))}`;
      report.problems.push(...findings.problems.map((problem) => `${subject}: ${problem}`));
      report.warnings.push(...findings.warnings.map((warning) => `${subject}: ${warning}`));
    }
    return [...unique.values()].map(({ object }) => object);
  };

  const inTemplates = new Set(objects.map((object) => keyOf(refOf(object))));
  const shared = sharedCrds.filter((crd) => !inTemplates.has(keyOf(refOf(crd))));
  // Hooks are not de-duplicated: one name may be used by a different object for each event.
  const prepared = { objects: prepareAll([...shared, ...objects]), hooks: hooks.flatMap((hook) => prepareAll([hook])) };
  if (report.problems.length > 0) throw new Failure('InvalidInput', summarize(report.problems));
  return { ...prepared, warnings: report.warnings };
}

function normalize(original: KubeObject, namespace: string | undefined, findings: Findings): KubeObject {
  // What `kubectl get -o yaml` adds would turn into preconditions or be refused.
  const { status, metadata: given, ...body } = collapseListEntries(original, findings);
  const { uid, resourceVersion, generation, creationTimestamp, deletionTimestamp, managedFields, ...rest } = given;
  const { namespace: _declared, ...metadata } = rest;
  const object: KubeObject = { ...body, metadata: namespace ? { ...metadata, namespace } : metadata };

  if (typeof metadata.name !== 'string' || metadata.name === '') findings.problems.push('needs a metadata.name');
  // The control plane fills these rules in, and would fight us over them.
  if (object.kind === 'ClusterRole' && object.aggregationRule) delete object.rules;
  return isKind(object, SECRET) ? withoutStringData(object, findings) : object;
}

/** Apply never sees `stringData` again once the server has folded it into `data`, so its keys could not be removed. */
function withoutStringData({ stringData, ...secret }: KubeObject, findings: Findings): KubeObject {
  for (const [field, values] of Object.entries({ data: secret.data, stringData })) {
    // The server's own message would quote the value.
    if (values != null && !isRecord(values)) findings.problems.push(`${field} must map keys to strings`);
    for (const [key, value] of Object.entries(isRecord(values) ? values : {})) {
      if (value !== null && typeof value !== 'string')
        findings.problems.push(`${field}.${key} is not a string: quote its value`);
    }
  }
  if (!isRecord(stringData)) return secret;
  const encoded = Object.entries(stringData).map(([key, value]) => [
    key,
    Buffer.from(String(value ?? '')).toString('base64'),
  ]);
  return { ...secret, data: { ...(isRecord(secret.data) && secret.data), ...Object.fromEntries(encoded) } };
}
