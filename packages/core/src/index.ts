export { ChunkStore, DamagedBlob, blobSecretName, type Blob, type BlobId } from './chunk-store.js';
export { InvalidInput } from './failure.js';
export { digestFiles, sortedFiles, type Files } from './files.js';
export { filesUnder } from './files-under.js';
export type {
  Format,
  FormatContext,
  FormatFlag,
  Gathers,
  KeepsReleaseRecords,
  Needs,
  NeedsCrdsToRender,
  PatchedObjects,
  RenderInput,
  Rendering,
  RevisionOutcome,
  Supplement,
  SupplementInput,
  Supplements,
  Supplier,
  Target,
  WantedChart,
} from './format.js';
export { DEFAULT_LIMITS, LIMIT_FLAGS, describeLimit, enforceLimit, limitMessage, type Limits } from './limits.js';
export { missingUnder, refuseMissing, whyMissing, withMissing, type Missing } from './missing.js';
export type { References } from './references.js';
export type { Content, NetworkOptions, Source, SourceContext, SourcePin, Version } from './sources/source.js';
export { packArchive, readArchive } from './archive/archive.js';
export { readDirectory } from './archive/directory.js';
export { bundleName, joinName, permissionHash, templateHash, type Permission } from './naming.js';
export { fetchPin, listVersions, resolveSource } from './sources/steps.js';
export { fetchSource, type Fetched } from './compat.js';
export { readUpload, storeUpload, type UploadResult } from './sources/upload/upload.js';
export {
  concernsManifests,
  emptyFileWarnings,
  manifestFiles,
  readManifestDirectory,
  warningsOf,
} from './manifest-directory.js';
export { ParsedContent } from './parsed-content.js';
export { REGISTRY_LAYOUT } from './registry-layout.js';
export { isStray } from './stray-files.js';
export { parseLabelSelector, type LabelSelector } from './label-selector.js';
export { deploymentOf, hasClass, isUnpacked, needsReconcile } from './predicates.js';
