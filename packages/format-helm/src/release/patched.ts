import { isDeepStrictEqual } from 'node:util';

import type { PatchedObjects, Rendering } from '@rukpak/core';
import { keyOf, parseManifests, refOf, toYaml, type KubeObject } from '@rukpak/kube';

import { decodeRelease, type Release, type ReleaseHook } from './codec.js';
import { joinManifest, splitManifest, withHelmMarks, withoutHelmMarks } from './contents.js';
import { TRIMMED, releaseMemo, type ReleaseMemo } from './memo.js';

const HOOK_ANNOTATION = 'helm.sh/hook';

/**
 * Puts the patched objects into the release record, so that `helm get manifest` and `helm get hooks` show what runs.
 * As after one of Helm's post-renderers, an object's annotation then says whether it is a hook.
 */
export async function recordPatches(
  rendering: Rendering<ReleaseMemo>,
  changes: PatchedObjects,
): Promise<Rendering<ReleaseMemo>> {
  if (!rendering.memo) return rendering;
  const release = await decodeRelease(rendering.memo.release);
  const documents: ReleaseHook[] = [];
  const changedKeys = new Set([...changes.keys()].map((object) => keyOf(refOf(object))));
  for (const document of [...splitManifest(release.manifest ?? ''), ...(release.hooks ?? [])]) {
    // Only `helm test` runs these, so they were neither read nor patched.
    const parsed = document.events?.every((event) => event === 'test')
      ? []
      : (await parseManifests(document.path, document.manifest)).map(({ object }) => object);
    const isChanged = parsed.some((object) => changedKeys.has(keyOf(refOf(object))));
    documents.push(
      ...(isChanged ? parsed.flatMap((object) => rewrite(document, object, release, changes)) : [document]),
    );
  }
  const memo = await releaseMemo({
    ...release,
    manifest: joinManifest(documents.filter(({ events }) => !events)),
    hooks: documents.filter(({ events }) => events),
  });

  const all = [...rendering.objects, ...(rendering.hooks ?? [])];
  const origins = new Map(rendering.origins);
  // A patch that replaces the labels must not make Helm disown the object.
  const marked = (object: KubeObject): KubeObject => {
    const [copy, origin] = [withHelmMarks(object, release), origins.get(object)];
    if (origin) origins.set(copy, origin);
    return copy;
  };
  const objects = all.filter((object) => !eventsOf(object)).map(marked);
  return { ...rendering, objects, hooks: all.filter(eventsOf), origins, memo };
}

/** The document for one object of the record. There is none if a patch has deleted it. */
function rewrite(document: ReleaseHook, object: KubeObject, release: Release, changes: PatchedObjects): ReleaseHook[] {
  // Two hooks may share a name, so it is the whole object that is looked for, where the record still has that.
  const rendered = document.events ? object : withHelmMarks(object, release);
  const isTrimmed = document.manifest.startsWith(TRIMMED);
  const before = [...changes.keys()].find(
    (other) => keyOf(refOf(other)) === keyOf(refOf(object)) && (isTrimmed || isDeepStrictEqual(other, rendered)),
  );
  if (!before) return [{ ...document, manifest: `${isTrimmed ? TRIMMED : ''}${toYaml(object)}` }];
  const after = changes.get(before);
  if (!after) return [];
  const manifest = toYaml(document.events ? after : withoutHelmMarks(after, object));
  const hook = { name: after.metadata.name, kind: after.kind, events: eventsOf(after) };
  return [{ ...document, ...hook, manifest }];
}

function eventsOf({ metadata }: KubeObject): string[] | undefined {
  return metadata.annotations?.[HOOK_ANNOTATION]?.split(',').map((event) => event.trim().toLowerCase());
}
