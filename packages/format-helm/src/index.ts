export { helmFormat } from './format.js';
export { encodeRelease, type Release, type ReleaseHook } from './release/codec.js';
export { listRecords, readRelease, type ReleaseRecord } from './release/history.js';
export { releaseMemo, type ReleaseMemo } from './release/memo.js';
export { releaseContents, type ReleaseContents } from './release/contents.js';
export type { HelmConfig } from './values.js';
export { mergeMappings, parseMapping } from './yaml.js';
