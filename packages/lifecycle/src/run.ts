import type { Bundle, BundleDeployment } from '@rukpak/api';
import type { Failure } from '@rukpak/kube';

import type { Action, ActionType, LoadedRevision, Results, SignatureCheck } from './actions.js';
import type { Ledger } from './ledger.js';

/** What a reconcile starts from. */
export interface Given {
  deployment: BundleDeployment;
  /** Of the template and the config. */
  specDigest: string;
  /** The template's hash, and the name of the Bundle that it gives as it stands. */
  template: { hash: string; bundle: string };
  provisioner: { id: string; formatName: string; alsoInstalls: readonly string[]; readsCatalogs?: boolean };
  memory: Memory;
  /** In milliseconds since the epoch. */
  now: number;
}

/** What is remembered of a deployment between reconciles. Losing it costs a little time and nothing else. */
export interface Memory {
  /** When the API server first rejected an object of the revision with this ID. */
  rejected?: { id: string; since: number };
  /** When we began to wait for this Bundle. */
  unpacking?: { bundle: string; since: number };
  /** Since when every reconcile has met an error that may pass. */
  troubledSince?: number;
  /** The deployment was healthy before it became unhealthy. */
  hasLostHealth?: boolean;
}

/** All that one reconcile knows so far. */
export interface Run extends Given {
  ledger: Ledger;
  /** The latest result of each kind of action that has succeeded. */
  results: Partial<Results> & { [Type in Exclude<ActionType, keyof Results>]?: true };
  /** By ID, those that have been looked for. */
  revisions: Readonly<Record<string, LoadedRevision | 'lost'>>;
  /** By the key of each release that has been asked about. */
  signatures: Readonly<Record<string, SignatureCheck>>;
  /** Set once, when the spec has been taken as far as it goes. */
  spec?: SpecStanding;
  /** What earlier actions said was to follow them. */
  queued: readonly Action[];
  /** The action that failed, and so ended the run. */
  halted?: { action: ActionType; failure: Failure };
}

/** How the spec relates to the newest revision. */
export type SpecStanding = { bundle?: Bundle; unpacked?: boolean } & (
  | { state: 'current'; id: string }
  /** This very spec has failed for good, and is not tried again. */
  | { state: 'held' }
  | { state: 'lookingUp' | 'checkingSignature' | 'unpacking' | 'unpackFailed' | 'awaitingApproval' }
  | { state: 'waiting'; reason: 'WaitingForDependencies' | 'RollingOut'; waitingFor: string; retryInMs?: number }
  /**
   * `unresolved`: no version has been found. `noBundle`: it cannot be created. `invalid`: bad content or config.
   * `blocked`: the cluster is in the way.
   */
  | { state: 'unresolved' | 'noBundle' | 'invalid' | 'blocked'; failure: Failure; reason?: 'VerificationFailed' }
);

/** How the cluster stands when there is nothing more to do for now. */
export type Rest = { retryInMs?: number } & (
  | { state: 'empty' | 'stale' }
  | { state: 'installed'; unhealthy: string[]; pruning?: string; verifying?: boolean }
  /** `unhealthy` speaks of the revision that runs meanwhile. */
  | { state: 'waiting'; waitingFor: string; unhealthy?: string[] }
  /** For good, with nothing to go back to. */
  | { state: 'failed'; message: string }
  /** To be tried again, with backoff. */
  | { state: 'error'; failure: Failure; unhealthy?: string[] }
  | { state: 'suspended'; unhealthy?: string[] }
  | { state: 'uninstalled' }
);

export function begin(given: Given): Run {
  return { ...given, ledger: { entries: [] }, results: {}, revisions: {}, signatures: {}, queued: [] };
}

export function isAction(step: Action | Rest | SpecStanding): step is Action {
  return 'type' in step;
}
