import { UNINSTALL_FINALIZER, findCondition, type BundleDeployment } from '@rukpak/api';
import type { References } from '@rukpak/core';
import { assessHealth } from '@rukpak/engine';
import { messageOf, type Result } from '@rukpak/kube';

import { QUIET_MS } from '../bundle/reconcile.js';
import { verdict, type Verdicts } from '../conditions.js';
import { addFinalizer, awaitsFinalizer, removeFinalizer } from '../finalizers.js';
import { lastGoodEntry, runningEntry } from '../revisions/model.js';
import type { Runtime } from '../runtime.js';
import { admit, type Admission } from './admit.js';
import { converge } from './converge.js';
import { deleteBundles } from './generated-bundles.js';
import { beginPass, type Memory, type Pass } from './pass.js';
import { uninstall } from './uninstall.js';
import { healthVerdict, judge } from './verdicts.js';

const UNLOADABLE_RETRY_MS = 90_000;

export async function reconcileDeployment(
  runtime: Runtime,
  cached: BundleDeployment,
  references: References,
  memory: Memory,
): Promise<Result> {
  const deleting = cached.metadata.deletionTimestamp !== undefined;
  if (deleting && !(await awaitsFinalizer(runtime.client, cached, UNINSTALL_FINALIZER))) return {};
  const deployment = await addFinalizer(runtime.client, cached, UNINSTALL_FINALIZER);
  runtime.deployments.observe(deployment);

  const pass = await beginPass({ runtime, deployment, references, memory }).catch(async (error: unknown) => {
    await runtime.status.write(
      deployment,
      { activeBundle: deployment.status?.activeBundle },
      failure('ReconcileFailed', error),
    );
    throw error;
  });
  if (deleting) return finalize(pass);
  return deployment.spec.suspend ? observe(pass) : deploy(pass);
}

async function deploy(pass: Pass): Promise<Result> {
  const { runtime, deployment, history } = pass;
  const admission = await admit(pass);
  if (admission.state !== 'waiting' && admission.state !== 'blocked')
    runtime.dependencies.watch(deployment.metadata.name, []);
  // Whatever is wrong with the spec, the newest revision is rolled out and repaired.
  const convergence = await converge(pass);
  runtime.signal.throwIfAborted();

  const quietMs = convergence.state === 'empty' ? quietPeriod(pass, admission) : 0;
  if (quietMs > 0) return { requeueAfterMs: quietMs };
  await report(pass, judge({ deployment, ledger: history.ledger, admission, convergence }));
  await tidy(pass, admission);

  if (convergence.state === 'error') throw convergence.error;
  if (admission.state === 'blocked' || admission.state === 'noBundle') throw admission.error;
  const delays = [
    convergence.retryInMs,
    admission.state === 'waiting' ? admission.retryInMs : undefined,
    admission.state === 'unloadable' ? UNLOADABLE_RETRY_MS : undefined,
  ].filter((delay) => delay !== undefined);
  return delays.length > 0 ? { requeueAfterMs: Math.min(...delays) } : {};
}

/** How much longer a new deployment may keep silent about a Bundle that is probably about to be unpacked. */
function quietPeriod({ memory }: Pass, { state, bundle }: Admission): number {
  if (state !== 'unpacking' || !bundle || bundle.status) return 0;
  if (memory.unpacking?.bundle !== bundle.metadata.name)
    memory.unpacking = { bundle: bundle.metadata.name, since: Date.now() };
  return memory.unpacking.since + QUIET_MS - Date.now();
}

async function tidy({ runtime, deployment, history }: Pass, admission: Admission): Promise<void> {
  await history.tidy();
  if (admission.state === 'noBundle') return;
  const { ledger, latest } = history;
  const fallback = latest?.onProbation ? lastGoodEntry(ledger) : undefined;
  const inUse = [runningEntry(ledger), fallback, latest?.state === 'applying' ? latest : undefined].map(
    (entry) => entry?.bundle,
  );
  // Without a ledger, as after RukPak, only the status knows which Bundle runs.
  const active = runningEntry(ledger) ? undefined : deployment.status?.activeBundle;
  await deleteBundles(runtime, deployment.metadata.name, [admission.bundle?.metadata.name, active, ...inUse]);
}

async function observe(pass: Pass): Promise<Result> {
  const { deployment, history, scope } = pass;
  const running = await history.revisionOf(runningEntry(history.ledger));
  const Progressing = verdict('False', 'Suspended', 'Upgrades and repair are suspended: unset spec.suspend to resume');
  const installed = findCondition(deployment, 'Installed');
  if (running)
    await report(pass, { Progressing, Healthy: healthVerdict(installed, await assessHealth(scope, running.objects)) });
  else
    await report(pass, {
      Progressing,
      Installed: installed?.status === 'Unknown' ? { ...Progressing, status: 'Unknown' } : undefined,
    });
  return {};
}

async function finalize(pass: Pass): Promise<Result> {
  const { runtime, deployment } = pass;
  const wait = await uninstall(pass).catch(async (error: unknown) => {
    runtime.signal.throwIfAborted();
    await report(pass, failure('UninstallFailed', error));
    throw error;
  });
  if (wait) {
    const Progressing = verdict('True', 'Uninstalling', `Waiting for ${wait.waitingFor}`);
    const Installed = { ...Progressing, status: 'False' } as const;
    await report(pass, { Progressing, Installed, Healthy: healthVerdict(Installed) });
    return { requeueAfterMs: wait.retryInMs };
  }
  await removeFinalizer(runtime.client, deployment, UNINSTALL_FINALIZER);
  runtime.log.info({ deployment: deployment.metadata.name }, 'uninstalled');
  return {};
}

function failure(reason: 'ReconcileFailed' | 'UninstallFailed', error: unknown): Verdicts {
  const Installed = verdict('False', reason, messageOf(error));
  return { Installed, Healthy: healthVerdict(Installed), Progressing: null };
}

async function report({ runtime, deployment, history }: Pass, verdicts: Verdicts): Promise<void> {
  const activeBundle = runningEntry(history.ledger)?.bundle ?? deployment.status?.activeBundle;
  await runtime.status.write(deployment, { activeBundle }, verdicts);
}
