export { applyPatches } from './build/apply-patches.js';
export { buildRevision, renderManifests } from './build/build.js';
export { guessScopes } from './build/guess-scopes.js';
export { RenderCache } from './build/render-cache.js';
export { renderInputOf, type Build, type BuildRequest, type FormatRunner } from './build/request.js';
export { buildRollback } from './build/rollback.js';
export { History, type NewEntry, type Storage } from './history.js';
export { digestOf, inputDigest, pinnedTemplate, resolveConfig, specDigest } from './inputs.js';
export { UnreadableLedger } from './ledger-codec.js';
export { recoverLedger } from './recover.js';
export { rendersNothing, reviewUpgrade } from './review/review.js';
export { distinct, haveSameObjects, inventoryOf, without, type Revision } from './revision.js';
export {
  failureSteps,
  namespaceStep,
  namespaceSteps,
  pruneSteps,
  repairSteps,
  retentionPolicy,
  rolloutSteps,
  uninstallSteps,
  upgradeSteps,
  type Installation,
} from './steps.js';
export { RevisionStore, historyUploadId, type StoredSecret } from './store.js';
export { supplement } from './supplement.js';
export { LABELLING, TEAM_LABELLING, targetOf } from './target.js';
