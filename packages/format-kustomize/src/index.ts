export { kustomizeFormat } from './format.js';
export { isKustomizationFile } from './layout.js';
export { isManifestFile } from './manifest-files.js';
