import { isDeepStrictEqual } from 'node:util';

import { cacheKey, fieldAt, recordsAt, stringifyJson, type Kind, type KubeClient, type KubeObject } from '@rukpak/kube';

import { summarize } from './errors.js';
import { annotationOf } from './marks.js';
import { compileSchema } from './schema-validator.js';

const OPT_OUT_ANNOTATION = 'core.rukpak.io/safe-crd-upgrade-validation';

export interface CrdVerdict {
  harms: string[];
  /** What could not be checked. */
  warnings: string[];
}

/** The kind of a CRD's instances, at the version in which they are stored if that is served. */
export function instanceKind(crd: KubeObject, preferred?: unknown): Kind | undefined {
  const served = recordsAt(crd, 'spec', 'versions').filter((version) => version.served);
  const version = served.find(({ name }) => name === preferred) ?? served.find(({ storage }) => storage) ?? served[0];
  if (!version) return undefined;
  const kind = String(fieldAt(crd, 'spec', 'names', 'kind'));
  return { apiVersion: `${String(fieldAt(crd, 'spec', 'group'))}/${String(version.name)}`, kind };
}

/** Finds the harm that replacing `live` with `next` would newly do. What is broken already does not count. */
export async function checkCrdUpgrade(client: KubeClient, live: KubeObject, next: KubeObject): Promise<CrdVerdict> {
  const verdict: CrdVerdict = { harms: [], warnings: [] };
  if (annotationOf(next, OPT_OUT_ANNOTATION) === 'false') return verdict;
  const { name } = live.metadata;
  const versions = recordsAt(next, 'spec', 'versions');

  const stored = (fieldAt(live, 'status', 'storedVersions') ?? []) as string[];
  const dropped = stored.filter((version) => !versions.some((kept) => kept.name === version));
  if (dropped.length > 0) {
    verdict.harms.push(
      `CRD "${name}": cannot remove stored versions [${dropped.join(' ')}]: keep them, or migrate the resources and update status.storedVersions first`,
    );
  }

  for (const version of versions.filter(({ served }) => served)) {
    const old = recordsAt(live, 'spec', 'versions').find((candidate) => candidate.name === version.name);
    const [before, after] = [old, version].map((entry) => fieldAt(entry, 'schema', 'openAPIV3Schema'));
    // Only the webhook knows what a resource looks like in a version that does not exist yet.
    const converted = !old?.served && fieldAt(next, 'spec', 'conversion', 'strategy') === 'Webhook';
    const kind = instanceKind(live, version.name);
    if (!kind || !after || converted || isDeepStrictEqual(before, after)) continue;

    const { broken, examined } = await findBroken(client, kind, before, after);
    if (broken.length > 0) {
      verdict.harms.push(
        `error validating existing CRs against new CRD's schema for "${name}": in version ${String(version.name)}, ` +
          `${summarize(broken, '; ')}. Fix these resources, or annotate the CRD with ${OPT_OUT_ANNOTATION}: "false"`,
      );
    }
    const oldRules = celRules(before);
    if (examined > 0 && [...celRules(after)].some((rule) => !oldRules.has(rule))) {
      verdict.warnings.push(
        `CRD "${name}": new CEL rules in ${String(version.name)} were not checked against existing resources`,
      );
    }
  }
  return verdict;
}

async function findBroken(
  client: KubeClient,
  kind: Kind,
  before: unknown,
  after: unknown,
): Promise<{ broken: string[]; examined: number }> {
  const broken: string[] = [];
  let examined = 0;
  let validators;
  for await (const { items } of client.pages(kind, { pageSize: 100 })) {
    for (const resource of items) {
      // Compiling a large schema takes a while, and most CRDs have no instances.
      validators ??= await Promise.all([compileSchema(before ?? {}), compileSchema(after)]);
      const known = new Set(validators[0](resource));
      const fresh = validators[1](resource).filter((violation) => !known.has(violation));
      if (fresh.length > 0)
        broken.push(`${kind.kind} ${cacheKey(resource.metadata)} (${fresh.slice(0, 3).join(', ')})`);
      examined++;
    }
  }
  return { broken, examined };
}

function celRules(schema: unknown): Set<string> {
  return new Set(stringifyJson(schema ?? {}).match(/"rule":"(?:[^"\\]|\\.)*"/g));
}
