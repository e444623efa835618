import type { KubeObject, Manifest } from '@rukpak/kube';

import { readObjects } from '../yaml.js';
import type { Release, ReleaseHook } from './codec.js';

export const RELEASE_NAME_ANNOTATION = 'meta.helm.sh/release-name';
export const RELEASE_NAMESPACE_ANNOTATION = 'meta.helm.sh/release-namespace';
const MANAGED_BY_LABEL = 'app.kubernetes.io/managed-by';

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

  return {
    objects: objects.map((manifest) => ({ ...manifest, object: withHelmMarks(manifest.object, release) })),
    hooks,
  };
}

export function withHelmMarks(object: KubeObject, { name, namespace }: Release): KubeObject {
  const { metadata } = object;
  const labels = { ...metadata.labels, [MANAGED_BY_LABEL]: 'Helm' };
  const annotations = {
    ...metadata.annotations,
    [RELEASE_NAME_ANNOTATION]: name,
    [RELEASE_NAMESPACE_ANNOTATION]: namespace,
  };
  return { ...object, metadata: { ...metadata, labels, annotations } };
}

/** Helm adds its marks when it applies, so a record has only those that the template gave. */
export function withoutHelmMarks(object: KubeObject, template: KubeObject): KubeObject {
  const metadata = { ...object.metadata };
  const marks = [MANAGED_BY_LABEL, RELEASE_NAME_ANNOTATION, RELEASE_NAMESPACE_ANNOTATION];
  for (const field of ['labels', 'annotations'] as const) {
    const isOwn = (key: string): boolean => !marks.includes(key) || template.metadata[field]?.[key] !== undefined;
    const own = Object.entries(metadata[field] ?? {}).filter(([key]) => isOwn(key));
    metadata[field] = own.length > 0 ? Object.fromEntries(own) : undefined;
  }
  return { ...object, metadata };
}

export function joinManifest(documents: readonly ReleaseHook[]): string {
  return documents.map(({ path, manifest }) => `---\n# Source: ${path}\n${manifest}`).join('');
}

/** Helm heads each document with the template that it came from. */
export function splitManifest(stream: string): ReleaseHook[] {
  const [unheaded = '', ...parts] = stream.split(/(?<=^|\n)---\n# Source: (.*)\n/);
  const documents = unheaded.trim() ? [{ path: 'manifest', manifest: unheaded }] : [];
  for (let index = 0; index < parts.length; index += 2) {
    documents.push({ path: parts[index] ?? '', manifest: parts[index + 1] ?? '' });
  }
  return documents;
}
