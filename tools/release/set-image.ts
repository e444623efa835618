// Usage: set-image.ts <release tag> <image repository>
import { readFile, writeFile } from 'node:fs/promises';

import { messageOf } from '@rukpak/kube';
import { shippedPath } from '@rukpak/local-cluster';

import { parseReleaseTag, withReleasedImage } from './image-tag.js';

try {
  const [tag = '', repository = ''] = process.argv.slice(2);
  const release = parseReleaseTag(tag);
  const file = shippedPath(release.kustomization);
  await writeFile(file, withReleasedImage(await readFile(file, 'utf8'), release, repository));
} catch (error) {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 1;
}
