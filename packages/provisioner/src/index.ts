export { storeContent, type Pin } from './bundle/content-store.js';
export { resolvedSourceOf } from './bundle/resolved-source.js';
export { addFinalizer, hasFinalizer, removeFinalizer } from './finalizers.js';
export { referenceTo } from './deployment/generated-bundles.js';
export { LABELLING, retentionPolicy } from './deployment/pass.js';
export { History, type NewEntry, type Storage } from './revisions/history.js';
export {
  digestOf,
  distinct,
  runningEntry,
  specDigest,
  without,
  type Entry,
  type Ledger,
  type Revision,
} from './revisions/model.js';
export { RevisionStore, historyUploadId } from './revisions/store.js';
export { runProvisioner, type Provisioner } from './run.js';
