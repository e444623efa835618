import type { References, Supplement } from '@rukpak/core';
import type { MakeRoom, Policy } from '@rukpak/core/internal';
import type { Target } from '@rukpak/engine';
import type { ObjectIndex } from '@rukpak/engine/internal';
import type { Action, ActionType, LoadedRevision, Memory, ResultOf } from '@rukpak/lifecycle';
import type { BuildRequest, FormatRunner, Installation, RenderCache } from '@rukpak/revisions';

import type { Runtime } from '../runtime.js';

export interface IndexedRevision {
  id: string;
  summary: LoadedRevision;
  index: ObjectIndex;
  /** The state from which the format filled in the objects, and when it wants to do so again. */
  supplement: Pick<Supplement, 'state' | 'refreshAt'>;
}

/** What is remembered of a deployment between reconciles. Losing it costs a little time and nothing else. */
export interface DeploymentMemory {
  lifecycle?: Memory;
  render?: RenderCache;
  /** Stands in for the installed revision, whose manifests are then needed only when something has drifted. */
  installed?: IndexedRevision;
  /** The cached ledger has been held against the status and the objects. */
  trustsLedger?: boolean;
  /** The watch has shown the finalizer of --cascade=orphan, which may be gone before the garbage collector has left a trace. */
  sawOrphaning?: boolean;
  /** Of the reconcile under way. It is aborted when the spec changes or the deployment is deleted. */
  overtaken?: AbortController;
}

/** What one reconcile of a deployment is given. */
export interface Turn {
  references: References;
  memory: DeploymentMemory;
  /** Fires when the spec changes, when the deployment is deleted, and at shutdown. */
  overtaken: AbortSignal;
  makeRoom: MakeRoom;
}

/** What the actions of one reconcile work with. */
export interface Context extends Installation {
  runtime: Runtime;
  runner: FormatRunner;
  target: Target;
  references: References;
  memory: DeploymentMemory;
  /** Left by `digestInputs` for `buildRevision`, so that both see the same config. */
  request?: BuildRequest;
  /** Left by `readPolicy`, so that all of one reconcile sees the same keys. */
  policy?: Policy;
}

/** The code that carries out these kinds of action. */
export type Performers<Types extends ActionType> = {
  [Type in Types]: (
    context: Context,
    action: Action & { type: Type },
  ) => Promise<ResultOf<Type> extends undefined ? unknown : ResultOf<Type>>;
};
