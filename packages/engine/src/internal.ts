export { hasNeedlessNamespace } from './assumed-kinds.js';
export { mapObjects } from './map-objects.js';
export { requireValidChecks } from './health/custom-checks.js';
export { investigate } from './health/investigate.js';
export { outcomeOf } from './health/rules.js';
export { isMadeByHook, rolloutHooks, runsToCompletion } from './hooks.js';
export { assessHealth, isApplied, problemOfAbsent } from './inspect.js';
export { isSameManifest, standingInFor } from './crds/shared.js';
export { isShared } from './marks.js';
export { shortDigest } from './digest.js';
export { preflight } from './preflight.js';
export { prepare, prepareScoped } from './prepare.js';
export { isBuiltIn } from './served-kinds.js';
export { findWrittenObjects } from './strays.js';
export { survey } from './survey.js';
export {
  ARGO_DELETE_POLICY,
  ARGO_HOOK,
  ARGO_OPTIONS,
  ARGO_PREFIX,
  ARGO_WAVE,
  DELETE_POLICIES,
  FLUX_PREFIX,
  FLUX_PRUNE,
  SYNC_HOOK_ANNOTATION,
  parseWave,
  waveOf,
  wordsOf,
} from './waves/annotations.js';
export { syncFailSteps, syncSteps } from './waves/steps.js';
export { indexObjects, planFromIndex, type ObjectIndex } from './plan/from-index.js';
