import { randomUUID } from 'node:crypto';

import { enforceLimit, type Files, type Rendering } from '@rukpak/core';
import type { Waiting } from '@rukpak/engine';
import { runningEntry } from '@rukpak/lifecycle';

import { applyPatches } from './apply-patches.js';
import { carryLeftovers } from './carry-leftovers.js';
import { checkAgainstCluster } from './check-against-cluster.js';
import { confine } from './confine.js';
import { honourWaves } from './honour-waves.js';
import { normalize } from './normalize.js';
import { refuseEncrypted } from './refuse-encrypted.js';
import type { RenderCache } from './render-cache.js';
import { renderInputOf, type Build, type BuildRequest, type BuildStep, type Draft } from './request.js';
import { spareSkipped } from './spare-skipped.js';
import { warnIfEmpty } from './warn-if-empty.js';
import { warnOfMisplacedChecks } from './warn-of-misplaced-checks.js';

/** What happens to a rendering, in order. */
const BUILD_STEPS: readonly BuildStep[] = [
  honourWaves,
  normalize,
  confine,
  checkAgainstCluster,
  carryLeftovers,
  spareSkipped,
  warnIfEmpty,
  warnOfMisplacedChecks,
];

/**
 * Makes a revision of a bundle's content and a deployment's spec. It writes nothing, and throws what stands in the
 * revision's way. `content` is called only if the cache has no rendering, and what it has to wait for is passed on.
 */
export function buildRevision(request: BuildRequest, content: () => Promise<Files>): Promise<Build>;
export function buildRevision(
  request: BuildRequest,
  content: () => Promise<Files | Waiting>,
  cache: RenderCache,
): Promise<Build | Waiting>;
export async function buildRevision(
  request: BuildRequest,
  content: () => Promise<Files | Waiting>,
  cache?: RenderCache,
): Promise<Build | Waiting> {
  let rendering = cache?.recall();
  if (!rendering) {
    const files = await content();
    if ('waitingFor' in files) return files;
    rendering = renderManifests(request, files);
    cache?.keep(rendering);
  }

  let draft = draftOf(await rendering, request);
  for (const step of BUILD_STEPS) draft = await step(draft, request);
  const { namespace, objects, hooks, leftovers, spared, inherited, memo, version, operation, warnings } = draft;
  const revision = { id: randomUUID(), namespace, objects, hooks, leftovers, spared, inherited, memo, version };
  return {
    revision: { ...revision, syncWaves: draft.syncWaves, assumedKinds: draft.assumedKinds },
    operation,
    warnings,
  };
}

/** The first half of `buildRevision`: the manifests as the format gives them and `spec.patches` leaves them. */
export async function renderManifests(request: BuildRequest, content: Files): Promise<Rendering> {
  const { runner } = request;
  const rendering = await runner.withContext((context) =>
    runner.format.render(renderInputOf(request, content), context),
  );
  const { objects, hooks = [], sharedCrds = [] } = rendering;
  enforceLimit(runner.limits, 'objects', objects.length + hooks.length + sharedCrds.length);
  const patched = await applyPatches(rendering, request);
  // After the patches, because one of them may drop the object.
  refuseEncrypted(patched);
  return patched;
}

function draftOf({ hooks = [], warnings = [], ...rendering }: Rendering, { cluster }: BuildRequest): Draft {
  const isUpgrade = rendering.continues || (cluster && runningEntry(cluster.history.ledger));
  return {
    ...rendering,
    hooks,
    warnings,
    operation: isUpgrade ? 'upgrade' : 'install',
    leftovers: [],
    spared: [],
    inherited: [],
  };
}
