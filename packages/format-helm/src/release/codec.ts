import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';

import { fieldAt, isRecord, parseJson, stringifyJson } from '@rukpak/kube';

const MAX_DECODED_BYTES = 128 * 1024 * 1024;

export interface ReleaseHook {
  /** The template that it came from. */
  path: string;
  manifest: string;
  events?: string[];
}

/** A Helm release, as `helm -o json` prints it and as its Secret stores it. Fields not named here are kept. */
export interface Release {
  name: string;
  namespace: string;
  version: number;
  info: { status: string; description?: string; first_deployed?: string; last_deployed?: string; notes?: string };
  chart?: { metadata?: unknown; lock?: unknown; values?: unknown };
  /** The user's values. */
  config?: Record<string, unknown>;
  /** A YAML stream of the objects, without hooks and `crds/`. */
  manifest?: string;
  hooks?: ReleaseHook[];
  apply_method?: string;
}

/** The text under a record's `release` key. The Secret's own base64 goes on top of it. */
export async function encodeRelease(release: Release): Promise<string> {
  return (await promisify(gzip)(stringifyJson(release))).toString('base64');
}

export async function decodeRelease(encoded: string): Promise<Release> {
  const bytes = Buffer.from(encoded, 'base64');
  let release: unknown;
  try {
    // The earliest records were not compressed.
    const json = bytes[0] === 0x1f ? await promisify(gunzip)(bytes, { maxOutputLength: MAX_DECODED_BYTES }) : bytes;
    release = parseJson(json.toString());
  } catch {
    // The parser's own message would quote the values.
    release = undefined;
  }
  if (!isRecord(fieldAt(release, 'info'))) throw new Error('it does not hold a Helm release');
  return release as Release;
}
