import { parseManifests, stringifyJson } from '@rukpak/kube';

import { encodeRelease, type Release } from './codec.js';
import { joinManifest, splitManifest } from './contents.js';

// A Secret holds 1 MiB. The rest is room for the description of a failure.
const MAX_ENCODED_LENGTH = 1024 * 1024 - 16 * 1024;
const LARGE_DOCUMENT = 16 * 1024;

/** Heads a document of which only the identity is left. */
export const TRIMMED = '# Trimmed to fit the release record.\n';

/** What a revision keeps in order to write its release record. */
export interface ReleaseMemo {
  /** Encoded as in the record, and small enough for one. */
  release: string;
}

/** What to give up when a record is too large, the least useful first. */
const TRIMS: ((release: Release) => Release | Promise<Release>)[] = [
  (release) => ({ ...release, chart: { metadata: release.chart?.metadata } }),
  (release) => outlineDocuments(release, LARGE_DOCUMENT),
  (release) => outlineDocuments(release, 0),
  (release) => ({ ...release, config: undefined }),
  (release) => ({ ...release, manifest: '', hooks: undefined, info: { ...release.info, notes: undefined } }),
  (release) => {
    const { name, version, appVersion, apiVersion } = release.chart?.metadata as Record<string, unknown>;
    return { ...release, chart: { metadata: { name, version, appVersion, apiVersion } } };
  },
];

export async function releaseMemo(rendered: Release): Promise<ReleaseMemo> {
  // No helm command reads a record's templates or files, and they are most of its size.
  const { metadata, lock, values } = rendered.chart ?? {};
  let release: Release = { ...rendered, chart: { metadata, lock, values } };
  let encoded = await encodeRelease(release);
  for (const trim of TRIMS) {
    if (encoded.length <= MAX_ENCODED_LENGTH) break;
    release = await trim(release);
    encoded = await encodeRelease(release);
  }
  return { release: encoded };
}

/** Cuts each longer document down to the identity of its objects, which is all that `helm status` needs. */
async function outlineDocuments(release: Release, longerThan: number): Promise<Release> {
  const outline = async <T extends { path: string; manifest: string }>(document: T): Promise<T> => {
    if (document.manifest.length <= longerThan) return document;
    // Whoever reads the objects in order to install them reports a syntax error.
    const parsed = await parseManifests(document.path, document.manifest).catch(() => []);
    const identities = parsed.map(({ object: { apiVersion, kind, metadata } }) => {
      const policy = metadata.annotations?.['helm.sh/resource-policy'];
      const annotations = policy && { 'helm.sh/resource-policy': policy };
      return stringifyJson({
        apiVersion,
        kind,
        metadata: { name: metadata.name, namespace: metadata.namespace, annotations },
      });
    });
    return { ...document, manifest: `${TRIMMED}${identities.join('\n---\n')}\n` };
  };
  const documents = await Promise.all(splitManifest(release.manifest ?? '').map(outline));
  return {
    ...release,
    manifest: joinManifest(documents),
    hooks: release.hooks && (await Promise.all(release.hooks.map(outline))),
  };
}
