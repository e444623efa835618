import { isDeepStrictEqual } from 'node:util';

import { cacheKey, fieldAt, hasStatus, messageOf, stringifyJson, summarize } from '@rukpak/kube';
import type { Kind, KubeClient, KubeObject } from '@rukpak/kube';

import type { Path } from '../fields/paths.js';
import { HOOK_RUN_ANNOTATION, annotationOf } from '../marks.js';
import { droppedFields, prunedFields } from './pruned-fields.js';
import { compileSchema } from './schema-validator.js';
import { instanceKind, schemaOf, storageVersionOf, storedVersionsOf, usesWebhook, versionsOf } from './versions.js';

const OPT_OUT_ANNOTATION = 'core.rukpak.io/safe-crd-upgrade-validation';
const OVERRIDE = `annotate the CRD with ${OPT_OUT_ANNOTATION}: "false"`;

export interface CrdUpgradeCheck {
  harms: string[];
  /** What could not be checked. */
  warnings: string[];
}

/** What the same revision makes of a live resource. Undefined if it is deleted, or written anew in another version. */
export type Foresee = (resource: KubeObject) => KubeObject | undefined;

/** Resources, as `kind` shows them today, are about to meet another schema. */
interface SchemaChange {
  version: string;
  kind: Kind;
  before: unknown;
  after: unknown;
  validates: boolean;
  prunes: boolean;
}

/** Finds the harm that replacing `live` with `next` would newly do. What is broken already does not count. */
export async function checkCrdUpgrade(
  client: KubeClient,
  live: KubeObject,
  next: KubeObject,
  foresee: Foresee = (resource) => resource,
): Promise<CrdUpgradeCheck> {
  const check: CrdUpgradeCheck = { harms: [], warnings: [] };
  if (annotationOf(next, OPT_OUT_ANNOTATION) === 'false') return check;
  const { name } = live.metadata;

  const dropped = storedVersionsOf(live).filter((version) => !versionsOf(next).some((kept) => kept.name === version));
  if (dropped.length > 0) {
    check.harms.push(
      `CRD "${name}": cannot remove stored versions [${dropped.join(' ')}]: keep them, or migrate the resources and update status.storedVersions first`,
    );
  }
  for (const change of schemaChanges(live, next)) {
    const { harms, warnings } = await examine(client, name, change, foresee).catch((error: unknown) => {
      // While the webhook is down, the server's cache of the kind cannot start either, which gives 429.
      if (usesWebhook(live) && (hasStatus(error, 429) || messageOf(error).includes('conversion webhook')))
        return judgeUnseen(name, change);
      throw error;
    });
    check.harms.push(...harms);
    check.warnings.push(...warnings);
  }
  return check;
}

function schemaChanges(live: KubeObject, next: KubeObject): SchemaChange[] {
  const changes: SchemaChange[] = [];
  const [oldStorage, newStorage] = [storageVersionOf(live), storageVersionOf(next)];
  for (const version of versionsOf(next)) {
    const old = versionsOf(live).find(({ name }) => name === version.name);
    const [before, after] = [schemaOf(old), schemaOf(version)];
    const common = { version: String(version.name), after };
    const [kind, storedKind] = [instanceKind(live, version.name), instanceKind(live)];
    if (!kind || !storedKind || !after) continue;
    // Only the webhook knows what a resource looks like in a version that does not exist yet.
    const isConverted = !old?.served && usesWebhook(next);
    if (!isConverted && !isDeepStrictEqual(before, after)) {
      const prunes = old !== undefined && Boolean(version.served || version.storage);
      changes.push({ ...common, kind, before, validates: Boolean(version.served), prunes });
    }
    // Without a webhook, a resource moves into a new storage version by losing what that version lacks.
    if (version === newStorage && version.name !== oldStorage?.name && !usesWebhook(next))
      changes.push({ ...common, kind: storedKind, before: schemaOf(oldStorage), validates: false, prunes: true });
  }
  return changes;
}

async function examine(
  client: KubeClient,
  crd: string,
  { version, kind, before, after, validates, prunes }: SchemaChange,
  foresee: Foresee,
): Promise<CrdUpgradeCheck> {
  const [broken, losing, losingStatus]: [string[], string[], string[]] = [[], [], []];
  let validators;
  for await (const { items } of client.pages(kind, { pageSize: 100 })) {
    for (const live of items) {
      const resource = foresee(live);
      if (!resource) continue;
      const name = `${annotationOf(live, HOOK_RUN_ANNOTATION) ? "a past hook's " : ''}${kind.kind} ${cacheKey(live.metadata)}`;
      const note = (list: string[], details: string[]): unknown =>
        details.length > 0 && list.push(`${name} (${details.slice(0, 3).join(', ')})`);
      // Compiling a large schema takes a while, and most CRDs have no instances.
      validators ??= await Promise.all([compileSchema(before ?? {}), compileSchema(after)]);
      const known = new Set(validators[0](live));
      if (validates)
        note(
          broken,
          validators[1](resource).filter((violation) => !known.has(violation)),
        );
      const lost = prunes ? prunedFields(resource, before, after).filter((path) => fieldAt(live, ...path) != null) : [];
      note(losing, lost.filter((path) => !isStatus(path)).map(dotted));
      note(losingStatus, lost.filter(isStatus).map(dotted));
    }
  }

  const oldRules = celRules(before);
  const hasNewRules = validates && validators && [...celRules(after)].some((rule) => !oldRules.has(rule));
  const say = (found: string[], words: (list: string) => string): string[] =>
    found.length > 0 ? [words(summarize(found, '; '))] : [];
  const subject = `error validating existing CRs against new CRD's schema for "${crd}": in version ${version}`;
  return {
    harms: [
      ...say(broken, (list) => `${subject}, ${list}. Fix these resources, or ${OVERRIDE}`),
      ...say(
        losing,
        (list) => `${subject}, fields in use would be deleted: ${list}. Remove them first, or ${OVERRIDE}`,
      ),
    ],
    warnings: [
      ...(hasNewRules ? [`CRD "${crd}": new CEL rules in ${version} were not checked against existing resources`] : []),
      // A controller writes its status again.
      ...say(losingStatus, (list) => `CRD "${crd}": version ${version} drops status fields of ${list}`),
    ],
  };
}

/** The upgrade may be the one that mends the webhook, so only the loss of a field stops it. */
function judgeUnseen(crd: string, { version, before, after, prunes }: SchemaChange): CrdUpgradeCheck {
  const unseen = `CRD "${crd}": its conversion webhook does not answer, so its resources were not checked against ${version}`;
  const dropped = prunes ? droppedFields(before, after).filter((path) => !isStatus(path)) : [];
  if (dropped.length === 0) return { harms: [], warnings: [unseen] };
  const fields = summarize(dropped.map(dotted), ', ');
  return { harms: [`${unseen}, which drops ${fields}. Fix the webhook first, or ${OVERRIDE}`], warnings: [] };
}

const isStatus = (path: Path): boolean => path[0] === 'status';
const dotted = (path: Path): string => path.join('.');

function celRules(schema: unknown): Set<string> {
  return new Set(stringifyJson(schema ?? {}).match(/"rule":"(?:[^"\\]|\\.)*"/g));
}
