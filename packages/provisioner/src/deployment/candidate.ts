import type { Bundle } from '@rukpak/api';
import { InvalidInput, enforceLimit, type RenderInput, type Rendering } from '@rukpak/core';
import { rollOut, prepare, waiting, type Waiting } from '@rukpak/engine';
import { refOf, type KubeObject } from '@rukpak/kube';

import { distinct, without } from '../revisions/model.js';
import { withFormatContext } from '../runtime.js';
import type { Pass } from './pass.js';

// A chart may have looked at the cluster, so neither its output nor its refusal holds for ever.
const CANDIDATE_TTL_MS = 60_000;

export type Candidate = { state: 'rendered'; rendering: Rendering } | Waiting;

/** Renders the Bundle, or recalls having done so: a blocked upgrade is looked at on every event. */
export async function renderCandidate(
  pass: Pass,
  bundle: Bundle,
  config: unknown,
  inputDigest: string,
): Promise<Candidate> {
  const { memory } = pass;
  if (memory.candidate?.inputDigest === inputDigest && Date.now() < memory.candidate.expires)
    return memory.candidate.result;
  memory.candidate = undefined;
  const result = render(pass, bundle, config);
  const lasting = await result.then(
    ({ state }) => state === 'rendered',
    (error: unknown) => error instanceof InvalidInput,
  );
  if (lasting) memory.candidate = { inputDigest, expires: Date.now() + CANDIDATE_TTL_MS, result };
  return result;
}

async function render(pass: Pass, bundle: Bundle, config: unknown): Promise<Candidate> {
  const { runtime, deployment, scope } = pass;
  const { format, options, store } = runtime;
  const content = await runtime.content.read(bundle);
  if (!content) return waiting(`the lost content of the ${bundle.metadata.name} Bundle to be fetched again`, 2000);

  const input: RenderInput = {
    name: deployment.metadata.name,
    content,
    bundleClass: bundle.spec.provisionerClassName,
    config,
    installNamespace: deployment.spec.installNamespace,
    systemNamespace: store.namespace,
    adopt: scope.adopt,
    cluster: scope.client,
  };
  const crds = await withFormatContext(
    runtime,
    async (context) => (await format.prerequisites?.(input, context)) ?? [],
  );
  const wait = await createPrerequisites(pass, crds, input.installNamespace ?? store.namespace);
  if (wait) return wait;

  runtime.metrics.renders.inc();
  const rendering = await withFormatContext(runtime, (context) => format.render(input, context));
  const { objects, hooks = [], sharedCrds = [] } = rendering;
  enforceLimit(options.limits, 'objects', objects.length + hooks.length + sharedCrds.length);
  return { state: 'rendered', rendering };
}

/** Creates the absent ones only. The others change with the revision, once the safety check has passed. */
async function createPrerequisites(
  { scope, history }: Pass,
  crds: KubeObject[],
  namespace: string,
): Promise<Waiting | undefined> {
  if (crds.length === 0) return undefined;
  const { objects } = await prepare(scope.client, { namespace, objects: [], sharedCrds: crds });
  const recorded = history.ledger.prerequisites ?? [];
  const exists = await Promise.all(objects.map((crd) => scope.client.get(refOf(crd), { metadataOnly: true })));
  const absent = objects.filter((_crd, index) => !exists[index]).map(refOf);
  if (without(absent, recorded).length > 0) await history.change({ prerequisites: distinct([...recorded, ...absent]) });

  const ours = objects.filter((crd) => without([refOf(crd)], history.ledger.prerequisites ?? []).length === 0);
  // As a repair, which creates a shared CRD but never changes one.
  const rollout = await rollOut(scope, ours, { installed: true });
  return rollout.state === 'waiting' ? rollout : undefined;
}
