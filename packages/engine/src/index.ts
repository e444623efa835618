export { updateObject } from './apply.js';
export { checkCrdUpgrade } from './crd-safety.js';
export { RolloutError, forEachObject, summarize } from './errors.js';
export { deletesItself, diagnose, type Ailment } from './health.js';
export { HookFailure, hooksFor, isLifecycleHook, runHooks, type HookEvent } from './hooks.js';
export { autoscaledPaths, ignoredPaths, withLiveValues, type IgnoreRule } from './ignored-fields.js';
export { takeOverManagers } from './managed-fields.js';
export {
  FIELD_MANAGER,
  HASH_ANNOTATION,
  SHARED_ANNOTATION,
  manifestHash,
  withMetadata,
  type Labelling,
} from './marks.js';
export { claim, holderOf } from './ownership.js';
export { inPhases } from './phases.js';
export { preflight } from './preflight.js';
export { prepare, prepareScoped, type Manifests, type Prepared } from './prepare.js';
export { redact } from './redact.js';
export { getAtAnyVersion, removeObjects, type Kept, type Removable } from './remove.js';
export { reasonToKeep, type RetentionPolicy } from './retention.js';
export { assessHealth, ensureNamespace, isApplied, rollOut } from './rollout.js';
export { waiting, type Scope, type Waiting } from './scope.js';
export { kindDefinedBy } from './served-kinds.js';
export { Tracker } from './tracker.js';
