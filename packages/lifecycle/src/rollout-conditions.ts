import { findCondition, type Bundle } from '@rukpak/api';
import { describeRelease, namesOneVersion } from '@rukpak/api/internal';

import { waitingPlan } from './approval.js';
import { bundleCondition } from './bundle-condition.js';
import { condition, healthCondition, type ConditionUpdate, type ConditionUpdates } from './condition.js';
import { currentSelection } from './following/releases.js';
import { holdCondition } from './following/source-condition.js';
import { failedEntry, lastGoodEntry, latestEntry, runningEntry } from './ledger.js';
import type { Rest, Run, SpecStanding } from './run.js';
import { isHeld } from './states/held.js';
import { strategyOf } from './strategies.js';

const LOST_REVISION =
  "The installed revision's Secret is lost, so nothing is watched or repaired until the spec can be rendered again. The other conditions say what stands in the way";
const STALE_REVISIONS =
  'The stored revisions are older than what is installed, as after a restore, so nothing is watched or repaired until the spec can be rendered again. The other conditions say what stands in the way';

type Facts = Run & { spec: SpecStanding; rest: Rest };

/** The conditions of a deployment that is neither suspended nor being deleted. */
export function rolloutConditions(facts: Facts): ConditionUpdates {
  const { deployment, ledger, spec, rest } = facts;
  const HasValidBundle = withRefusedVersion(facts, bundleCondition(spec));
  const [progress, { steps }] = [progressCondition(facts), strategyOf(facts)];
  const Progressing = steps ? steps.describe(facts, progress) : progress;
  const Installed = installedCondition(facts, HasValidBundle, Progressing);
  const installed = Installed ?? findCondition(deployment, 'Installed');
  const isLost = rest.state === 'empty' && runningEntry(ledger) !== undefined;
  const unknown = rest.state === 'stale' ? STALE_REVISIONS : isLost ? LOST_REVISION : undefined;
  // Once an upgrade has failed, health is judged only if a whole revision is in place.
  const isJudged = rest.state === 'installed' || (rest.state === 'waiting' && installed?.status !== 'False');
  const Healthy = unknown
    ? condition('Unknown', 'ReconcileFailed', unknown)
    : healthCondition(installed, isJudged ? rest.unhealthy : undefined);
  return { HasValidBundle, Installed, Healthy, Progressing };
}

/** Status shows the version that runs, so nothing else would name the one that is refused. */
function withRefusedVersion(facts: Facts, bundle: ConditionUpdate): ConditionUpdate {
  const version = facts.spec.bundle && runningEntry(facts.ledger) && currentSelection(facts)?.version;
  if (!version || bundle.status !== 'False') return bundle;
  return { ...bundle, message: `${bundle.message}\nThis concerns version ${version}. What is installed stays.` };
}

function progressCondition(facts: Facts): ConditionUpdate | null {
  const { deployment, ledger, spec, rest } = facts;
  const plan = waitingPlan(facts);
  if (plan) {
    const remedy = `run "rukpakctl approve ${deployment.metadata.name}", which shows the changes and asks first`;
    const because = plan.breaksOthers ? `, which ${plan.risks[0]}` : '';
    return condition(
      'True',
      'AwaitingApproval',
      `Waiting for approval of plan ${plan.id} (${plan.summary})${because}: ${remedy}`,
    );
  }
  if (rest.state === 'waiting') {
    const reason = latestEntry(ledger)?.operation === 'rollback' ? 'RollingBack' : 'RollingOut';
    return condition('True', reason, `Waiting for ${rest.waitingFor}`);
  }
  if (spec.state === 'waiting') return condition('True', spec.reason, `Waiting for ${spec.waitingFor}`);
  if (spec.state === 'lookingUp' || spec.state === 'checkingSignature')
    return { ...bundleCondition(spec), status: 'True' };
  if (spec.state === 'unpacking' && spec.bundle)
    return condition('True', 'UnpackPending', describeUnpacking(spec.bundle));
  if (rest.state === 'installed' && rest.pruning) return condition('True', 'Pruning', `Waiting for ${rest.pruning}`);
  if (rest.state === 'installed' && rest.verifying) {
    const time = `${deployment.spec.rollback?.unhealthyAfter} (spec.rollback.unhealthyAfter)`;
    return condition('True', 'Verifying', `Waiting for the upgrade to stay healthy to the end of ${time}`);
  }
  return holdCondition(facts) ?? null;
}

function describeUnpacking(bundle: Bundle): string {
  const detail = bundle.metadata.deletionTimestamp
    ? 'an earlier Bundle of this name is being deleted'
    : (findCondition(bundle, 'Unpacked')?.message ??
      `its fetch has not begun. If this lasts, check that the provisioner ${bundle.spec.provisionerClassName} is running, and that "kubectl get bundles" shows no others that wait for the same server`);
  return `Waiting for the ${bundle.metadata.name} Bundle to be unpacked: ${detail}`;
}

/** Undefined leaves the condition as it is, its observedGeneration included. */
function installedCondition(
  facts: Facts,
  bundle: ConditionUpdate,
  progress: ConditionUpdate | null,
): ConditionUpdate | undefined {
  const { deployment, ledger, spec, rest } = facts;
  const running = runningEntry(ledger);
  const previous = findCondition(deployment, 'Installed');
  const failure = failureCondition(facts);
  if (failure) return failure;

  if (!running) {
    if (spec.state === 'invalid') return condition('False', 'InstallFailed', bundle.message);
    const { reason, message } = progress ?? bundle;
    return { ...condition('Unknown', reason, message), observedGeneration: previous?.observedGeneration || undefined };
  }
  if (rest.state !== 'installed') return undefined;
  const despite = running.chosenUnder && running.failure ? `, but ${running.failure}` : '';
  const installed = condition(
    'True',
    'InstallationSucceeded',
    `Instantiated bundle ${running.bundle} successfully${despite}`,
  );
  // Whoever waits for this generation to be installed waits for the last step of the upgrade.
  const isUnfinished = strategyOf(facts).steps?.areUnfinished(facts);
  if (isUnfinished && previous?.observedGeneration && running.generation === deployment.metadata.generation)
    return { ...installed, observedGeneration: previous.observedGeneration };
  if (spec.state === 'current') return installed;
  // The spec has moved on to something that cannot be installed yet. What was last said of upgrading still holds.
  const stillHolds = previous?.reason === 'UpgradeFailed' && deployment.status?.activeBundle === running.bundle;
  return stillHolds ? undefined : { ...installed, observedGeneration: running.generation };
}

function failureCondition(facts: Facts): ConditionUpdate | undefined {
  const { ledger, spec, rest } = facts;
  const [running, latest, failed] = [runningEntry(ledger), latestEntry(ledger), failedEntry(ledger)];
  const reason = running ? 'UpgradeFailed' : 'InstallFailed';

  if (failed && isHeld(facts)) return condition('False', reason, `${failed.failure}\n${aftermath(facts)}`);
  if (spec.state === 'blocked') {
    const also = rest.state === 'error' && running ? `\nIts repair fails too: ${rest.failure.message}` : '';
    const untouched =
      running && running === latest && rest.state !== 'stale'
        ? `\nBundle ${running.bundle} (revision ${running.number}) stays installed.${also}`
        : '';
    return condition('False', reason, `${spec.failure.message}${untouched}`);
  }
  if (rest.state === 'error')
    return condition('False', running === latest ? 'ReconcileFailed' : reason, rest.failure.message);
  return rest.state === 'failed' ? condition('False', reason, rest.message) : undefined;
}

/** What has become of the deployment since the failure, and how to go on. */
function aftermath(facts: Facts): string {
  const { deployment, ledger, rest } = facts;
  const latest = latestEntry(ledger);
  const retry = `${heldVersion(facts)}Any change to the spec tries again. So does "rukpakctl reconcile ${deployment.metadata.name}".`;
  // Such as why the last good revision is not restored.
  const hindrance = rest.state === 'failed' && rest.message !== latest?.failure ? `${rest.message}\n` : '';
  if (latest?.operation !== 'rollback') return hindrance + retry;
  const target = `Bundle ${latest.bundle} (revision ${latest.restores})`;
  const notes = [latest.failure, rest.state === 'error' ? rest.failure.message : undefined].filter(Boolean);
  const trouble = notes.length > 0 ? `, but ${notes.join('; ')}` : '';
  return `${latest.state === 'installed' ? 'Rolled' : 'Rolling'} back to ${target}${trouble}. ${retry}`;
}

/** Empty unless the source has led to a version other than the one that runs. If not, the values or patches failed. */
function heldVersion(facts: Facts): string {
  const { follow, template } = facts.deployment.spec;
  const [failed, good] = [failedEntry(facts.ledger)?.selection, lastGoodEntry(facts.ledger)?.selection];
  if (!failed || namesOneVersion(template.spec.source)) return '';
  if (good && describeRelease(good) === describeRelease(failed)) return '';
  return `Version ${describeRelease(failed)} is held back${follow ? `, and ${strategyOf(facts).wayPastFailure}` : ''}. `;
}
