import type { Manifest } from '@rukpak/kube';

import { readObjects } from '../yaml.js';
import type { Release, ReleaseHook } from './codec.js';

export const RELEASE_NAME_ANNOTATION = 'meta.helm.sh/release-name';
export const RELEASE_NAMESPACE_ANNOTATION = 'meta.helm.sh/release-namespace';

export interface ReleaseContents {
  /** With the label and annotations by which Helm knows its own objects. */
  objects: Manifest[];
  /** Without those that only `helm test` runs. */
  hooks: Manifest[];
}

export async function releaseContents(release: Release, signal?: AbortSignal): Promise<ReleaseContents> {
  // Line numbers count within the rendered document, not within its template.
  const parse = (documents: ReleaseHook[]): Promise<Manifest[]> =>
    readObjects(
      documents.map(({ path, manifest }) => [`${path} (as rendered)`, manifest]),
      signal,
    );
  const [objects, hooks] = await Promise.all([
    parse(splitManifest(release.manifest ?? '')),
    parse((release.hooks ?? []).filter(({ events }) => events?.some((event) => event !== 'test'))),
  ]);

  for (const { metadata } of objects.map(({ object }) => object)) {
    metadata.labels = { ...metadata.labels, 'app.kubernetes.io/managed-by': 'Helm' };
    metadata.annotations = {
      ...metadata.annotations,
      [RELEASE_NAME_ANNOTATION]: release.name,
      [RELEASE_NAMESPACE_ANNOTATION]: release.namespace,
    };
  }
  return { objects, hooks };
}

/** Helm heads each document with the template that it came from. */
export function splitManifest(stream: string): { path: string; manifest: string }[] {
  const [unheaded = '', ...parts] = stream.split(/(?<=^|\n)---\n# Source: (.*)\n/);
  const documents = unheaded.trim() ? [{ path: 'manifest', manifest: unheaded }] : [];
  for (let index = 0; index < parts.length; index += 2) {
    documents.push({ path: parts[index] ?? '', manifest: parts[index + 1] ?? '' });
  }
  return documents;
}
