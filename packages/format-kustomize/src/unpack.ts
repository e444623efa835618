import {
  InvalidInput,
  isStray,
  missingUnder,
  refuseMissing,
  withMissing,
  type Files,
  type FormatContext,
} from '@rukpak/core';

import { IGNORE_FILE } from './bare-directory.js';
import { isKustomizationFile, kustomizationDirectories } from './layout.js';
import { hasManifestExtension, isManifestFile } from './manifest-files.js';
import { walkKustomizations } from './walk/walk.js';

/** Stands for a YAML or JSON file that no build reads, so that a bare directory can still say what it passed over. */
const LEFT_OUT = Buffer.from('# This file holds no Kubernetes object, so its content is not stored.\n');

/**
 * A bundle is often a whole repository, with code, docs and pictures. Which directory will be built is not known yet,
 * so this keeps what any could read. For the same reason a broken kustomization is no fault until it is built.
 */
export async function keepWhatBuildsRead(files: Files, context: FormatContext): Promise<Files> {
  const { reads } = await walkKustomizations(files, kustomizationDirectories(files), context);
  const kept = new Map<string, Buffer>();
  let buildable = false;
  for (const [path, content] of files) {
    if (reads.has(path) || isKustomizationFile(path) || (!isStray(path) && isManifestFile(path, content))) {
      kept.set(path, content);
      buildable = true;
    } else if (path.split('/').at(-1) === IGNORE_FILE) kept.set(path, content);
    else if (hasManifestExtension(path) && !isStray(path)) kept.set(path, LEFT_OUT);
  }
  if (!buildable) {
    refuseMissing(missingUnder(files));
    throw new InvalidInput(
      'the bundle holds no kustomization, and no .yaml, .yml or .json file with a Kubernetes object: check the source, such as its git.directory',
    );
  }
  return withMissing(kept, missingUnder(files));
}
