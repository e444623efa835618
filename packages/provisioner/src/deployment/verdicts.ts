import { findCondition, type Bundle, type BundleDeployment } from '@rukpak/api';
import { isUnpacked } from '@rukpak/core';
import { summarize } from '@rukpak/engine';
import { messageOf } from '@rukpak/kube';

import { verdict, type Verdict, type Verdicts } from '../conditions.js';
import { failedEntry, runningEntry, type Ledger } from '../revisions/model.js';
import type { Admission } from './admit.js';
import type { Convergence } from './converge.js';

const LOST_REVISION =
  "The installed revision's Secret is lost, so nothing is watched or repaired until the spec can be rendered again";

export interface Facts {
  deployment: BundleDeployment;
  ledger: Ledger;
  admission: Admission;
  convergence: Convergence;
}

/** The one place that turns what happened into conditions. */
export function judge(facts: Facts): Verdicts {
  const HasValidBundle = bundleVerdict(facts.admission);
  const Progressing = progressVerdict(facts);
  const Installed = installVerdict(facts, HasValidBundle, Progressing);
  const standing = Installed ?? findCondition(facts.deployment, 'Installed');
  const { convergence, ledger } = facts;
  const isLost = convergence.state === 'empty' && runningEntry(ledger) !== undefined;
  const Healthy = isLost
    ? verdict('Unknown', 'ReconcileFailed', LOST_REVISION)
    : healthVerdict(standing, 'unhealthy' in convergence ? convergence.unhealthy : undefined);
  return { HasValidBundle, Installed, Healthy, Progressing };
}

/** Healthy speaks of the generation that Installed does, so that waiting for either is right after an upgrade. */
export function healthVerdict(
  installed: Pick<Verdict, 'status' | 'observedGeneration'> | undefined,
  unhealthy?: string[],
): Verdict | null | undefined {
  if (!installed || installed.status === 'Unknown') return null;
  const { observedGeneration } = installed;
  if (installed.status === 'False')
    return { ...verdict('False', 'InstallationStatusFalse', 'Installed condition is false'), observedGeneration };
  if (!unhealthy) return undefined;
  if (unhealthy.length > 0) return { ...verdict('False', 'Unhealthy', summarize(unhealthy)), observedGeneration };
  return { ...verdict('True', 'Healthy', 'BundleDeployment is healthy'), observedGeneration };
}

function bundleVerdict(admission: Admission): Verdict {
  if (admission.state === 'unloadable') return verdict('False', 'BundleLoadFailed', messageOf(admission.error));
  const { bundle } = admission;
  if (!bundle)
    return verdict(
      'Unknown',
      'ReconcileFailed',
      `cannot create the Bundle: ${'error' in admission ? messageOf(admission.error) : ''}`,
    );
  const { name } = bundle.metadata;
  if (isUnpacked(bundle) && admission.state !== 'unpacking')
    return verdict('True', 'UnpackSuccessful', `Successfully unpacked the ${name} Bundle`);
  const unpacked = findCondition(bundle, 'Unpacked');
  return unpacked?.reason === 'UnpackFailed' && admission.state !== 'unpacking'
    ? verdict('False', 'UnpackFailed', `Failed to unpack the ${name} Bundle: ${unpacked.message}`)
    : verdict('True', 'UnpackPending', `Waiting for the ${name} Bundle to be unpacked`);
}

function progressVerdict({ ledger, admission, convergence }: Facts): Verdict | null {
  if (convergence.state === 'waiting') {
    const reason = ledger.entries.at(-1)?.operation === 'rollback' ? 'RollingBack' : 'RollingOut';
    return verdict('True', reason, `Waiting for ${convergence.waitingFor}`);
  }
  if (admission.state === 'waiting') return verdict('True', admission.reason, `Waiting for ${admission.waitingFor}`);
  if (admission.state === 'unpacking' && admission.bundle)
    return verdict('True', 'UnpackPending', describeUnpacking(admission.bundle));
  if (convergence.state === 'installed' && convergence.pruning)
    return verdict('True', 'Pruning', `Waiting for ${convergence.pruning}`);
  return null;
}

function describeUnpacking(bundle: Bundle): string {
  const detail = bundle.metadata.deletionTimestamp
    ? 'an earlier Bundle of this name is being deleted'
    : (findCondition(bundle, 'Unpacked')?.message ??
      `check that the provisioner ${bundle.spec.provisionerClassName} is running`);
  return `Waiting for the ${bundle.metadata.name} Bundle to be unpacked: ${detail}`;
}

/** Undefined leaves the condition as it is, its observedGeneration included. */
function installVerdict(facts: Facts, bundle: Verdict, progress: Verdict | null): Verdict | undefined {
  const { deployment, ledger, admission, convergence } = facts;
  const running = runningEntry(ledger);
  const previous = findCondition(deployment, 'Installed');
  const problem = problemOf(facts);
  if (problem) return problem;

  if (!running) {
    if (admission.state === 'unloadable') return verdict('False', 'InstallFailed', bundle.message);
    const { reason, message } = progress ?? bundle;
    return { ...verdict('Unknown', reason, message), observedGeneration: previous?.observedGeneration || undefined };
  }
  if (convergence.state !== 'installed') return undefined;
  const installed = verdict('True', 'InstallationSucceeded', `Instantiated bundle ${running.bundle} successfully`);
  if (admission.state === 'current') return installed;
  // The spec has moved on to something that cannot be installed yet. What was last said of upgrading still holds.
  const stillHolds = previous?.reason === 'UpgradeFailed' && deployment.status?.activeBundle === running.bundle;
  return stillHolds ? undefined : { ...installed, observedGeneration: running.generation };
}

function problemOf({ ledger, admission, convergence }: Facts): Verdict | undefined {
  const running = runningEntry(ledger);
  const latest = ledger.entries.at(-1);
  const reason = running ? 'UpgradeFailed' : 'InstallFailed';
  const failed = failedEntry(ledger);
  // A failure in this very reconcile comes after admission, which therefore still says "current".
  const held = admission.state === 'held' || (admission.state === 'current' && failed?.id === admission.id);

  if (failed && held) return verdict('False', reason, `${failed.failure}\n${aftermath({ ledger, convergence })}`);
  if (admission.state === 'blocked') {
    const also = convergence.state === 'error' && running ? `\nIts repair fails too: ${convergence.error.message}` : '';
    const untouched =
      running && running === latest
        ? `\nBundle ${running.bundle} (revision ${running.number}) stays installed.${also}`
        : '';
    return verdict('False', reason, `${messageOf(admission.error)}${untouched}`);
  }
  if (convergence.state === 'error')
    return verdict('False', running === latest ? 'ReconcileFailed' : reason, convergence.error.message);
  return convergence.state === 'failed' ? verdict('False', reason, convergence.failure) : undefined;
}

function aftermath({ ledger, convergence }: Pick<Facts, 'ledger' | 'convergence'>): string {
  const latest = ledger.entries.at(-1);
  const retry = 'Any change to the spec tries again.';
  if (latest?.operation !== 'rollback') return retry;
  const target = `Bundle ${latest.bundle} (revision ${latest.restores})`;
  const notes = [latest.failure, convergence.state === 'error' ? convergence.error.message : undefined].filter(Boolean);
  const trouble = notes.length > 0 ? `, but ${notes.join('; ')}` : '';
  return `${latest.state === 'installed' ? 'Rolled' : 'Rolling'} back to ${target}${trouble}. ${retry}`;
}
