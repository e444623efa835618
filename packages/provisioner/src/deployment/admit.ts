import { FORMAT_NAMES, findCondition, type Bundle } from '@rukpak/api';
import { InvalidInput, isUnpacked, type Rendering } from '@rukpak/core';
import { hooksFor, isLifecycleHook, preflight, prepare, redact, summarize, RolloutError } from '@rukpak/engine';
import { keyOf, messageOf, refOf } from '@rukpak/kube';

import {
  digestOf,
  failedEntry,
  lastGoodEntry,
  runningEntry,
  specDigest,
  without,
  type Entry,
} from '../revisions/model.js';
import type { Runtime } from '../runtime.js';
import { renderCandidate } from './candidate.js';
import { ensureBundle } from './generated-bundles.js';
import type { Pass } from './pass.js';

/** How the spec relates to the newest revision. */
export type Admission = { bundle?: Bundle } & (
  | { state: 'current'; id: string }
  /** This very spec has failed for good, and is not tried again. */
  | { state: 'held' }
  | { state: 'unpacking' | 'unpackFailed' }
  | { state: 'waiting'; reason: 'WaitingForDependencies' | 'RollingOut'; waitingFor: string; retryInMs?: number }
  /** `noBundle`: it cannot be created. `unloadable`: bad content or config. `blocked`: the cluster is in the way. */
  | { state: 'noBundle' | 'unloadable' | 'blocked'; error: unknown }
);

/** Turns the spec into the newest revision, if it is not that already and may be. It changes no installed object. */
export async function admit(pass: Pass): Promise<Admission> {
  const { runtime, deployment } = pass;
  const bundleClass = deployment.spec.template.spec.provisionerClassName;
  const mismatch = formatMismatch(runtime, bundleClass);
  const refusal = (): Admission => ({ state: 'unloadable', error: new InvalidInput(mismatch) });
  // Of another author's class we know nothing until it has unpacked the Bundle.
  if (mismatch && Object.hasOwn(FORMAT_NAMES, bundleClass)) return refusal();

  let bundle: Bundle;
  try {
    bundle = await ensureBundle(runtime, deployment);
  } catch (error) {
    return { state: 'noBundle', error };
  }
  try {
    return { bundle, ...(mismatch && isUnpacked(bundle) ? refusal() : await admitBundle(pass, bundle)) };
  } catch (error) {
    return { bundle, state: error instanceof InvalidInput ? 'unloadable' : 'blocked', error };
  }
}

/** Why this provisioner cannot install a Bundle of that class, if it cannot. */
function formatMismatch({ id, format }: Runtime, bundleClass: string): string | undefined {
  if (bundleClass === id || format.alsoInstalls?.includes(bundleClass)) return undefined;
  const theirs = Object.hasOwn(FORMAT_NAMES, bundleClass) ? FORMAT_NAMES[bundleClass] : 'its own format';
  return (
    `${id} installs ${format.name} bundles, but the template's class ${bundleClass} unpacks ${theirs}: ` +
    'give spec.provisionerClassName and spec.template.spec.provisionerClassName the same value'
  );
}

async function admitBundle(pass: Pass, bundle: Bundle): Promise<Admission> {
  const { runtime, deployment, history, references, memory } = pass;
  const { spec, metadata } = deployment;
  const { latest } = history;
  const usable = latest?.storedBytes && (latest.state === 'applying' || latest.state === 'installed');
  const contentDigest = isUnpacked(bundle) ? bundle.status?.pin?.digest : undefined;

  if (usable && latest.pinnedTo && latest.pinnedTo === specDigest(spec))
    return reuse(pass, latest, contentDigest ? bundle : undefined);
  if (!contentDigest) {
    const failed = findCondition(bundle, 'Unpacked')?.reason === 'UnpackFailed' && !bundle.metadata.deletionTimestamp;
    return { state: failed ? 'unpackFailed' : 'unpacking' };
  }

  const { format } = runtime;
  const config = format.resolveConfig ? await format.resolveConfig(spec.config, references) : spec.config;
  const inputDigest = digestOf(contentDigest, bundle.spec.provisionerClassName, config, spec.installNamespace);
  const failed = failedEntry(history.ledger);
  if (failed?.inputDigest === inputDigest && failed.generation === metadata.generation) return { state: 'held' };
  if (usable && latest.inputDigest === inputDigest) return reuse(pass, latest, bundle);

  const unmet = await runtime.dependencies.unmet(deployment);
  if (unmet.length > 0) return { state: 'waiting', reason: 'WaitingForDependencies', waitingFor: unmet.join(', and ') };

  const candidate = await renderCandidate(pass, bundle, config, digestOf(inputDigest, metadata.generation, latest?.id));
  if (candidate.state === 'waiting') return { ...candidate, reason: 'RollingOut' };
  const id = await storeRevision(pass, candidate.rendering, { bundle: bundle.metadata.name, inputDigest });
  memory.candidate = undefined;
  return { state: 'current', id };
}

/** A new template or config that means the same needs no new revision. */
async function reuse(
  { deployment: { spec, metadata }, history }: Pass,
  latest: Entry,
  bundle?: Bundle,
): Promise<Admission> {
  const generation = metadata.generation ?? 0;
  const name = bundle?.metadata.name ?? latest.bundle;
  if (latest.bundle !== name || latest.generation !== generation) {
    await history.changeLatest({ bundle: name, generation, inputs: { template: spec.template, config: spec.config } });
  }
  return { state: 'current', id: latest.id };
}

async function storeRevision(
  pass: Pass,
  rendering: Rendering,
  identity: Pick<Entry, 'bundle' | 'inputDigest'>,
): Promise<string> {
  const { runtime, deployment, history, scope } = pass;
  const { spec, metadata } = deployment;
  const { objects, hooks, warnings } = await prepare(scope.client, {
    ...rendering,
    hooks: rendering.hooks?.filter(isLifecycleHook),
  });

  const inventory = await history.inventory();
  // A bare first install finds an unowned object by trying to create it, which saves a read for every object.
  const thorough = history.latest !== undefined || scope.adopt || hooks.length > 0 || spec.serviceAccount !== undefined;
  const running = runningEntry(history.ledger);
  const operation = running || rendering.continues ? 'upgrade' : 'install';
  const due = [...objects, ...hooksFor(hooks, `pre-${operation}`), ...hooksFor(hooks, `post-${operation}`)];
  const checked = await preflight(scope, [...new Set(due)], {
    inventory: new Set(inventory.map(keyOf)),
    thorough,
  }).catch((error: unknown) => {
    throw new RolloutError('passing', redact(messageOf(error), objects));
  });

  const superseded = (rendering.supersedes ?? []).map((ref) => ({ ...ref, unlabelled: true }));
  const leftovers = without([...inventory, ...superseded], [...objects, ...hooks].map(refOf));
  const fallback = running && !running.onProbation ? running : lastGoodEntry(history.ledger);
  const id = crypto.randomUUID();
  await history.append(
    {
      ...identity,
      operation,
      state: 'applying',
      generation: metadata.generation ?? 0,
      inputs: { template: spec.template, config: spec.config },
      onProbation: (fallback && spec.rollback?.unhealthyAfter !== undefined) || undefined,
    },
    {
      id,
      namespace: rendering.namespace,
      objects,
      hooks,
      leftovers,
      spared: [],
      inherited: checked.inherited,
      memo: rendering.memo,
    },
    runtime.options.limits,
  );
  const allWarnings = [...(rendering.warnings ?? []), ...warnings, ...checked.warnings];
  if (allWarnings.length > 0) await runtime.events.record(deployment, 'ManifestWarning', summarize(allWarnings));
  return id;
}
