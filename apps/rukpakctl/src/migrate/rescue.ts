import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';

import { HELM_PROVISIONER, PLAIN_PROVISIONER, type Bundle } from '@rukpak/api';
import {
  digestFiles,
  filesUnder,
  packArchive,
  readArchive,
  readUpload,
  storeUpload,
  type ChunkStore,
  type Files,
} from '@rukpak/core';
import { helmFormat } from '@rukpak/format-helm';
import { plainFormat } from '@rukpak/format-plain';
import { messageOf, type KubeObject } from '@rukpak/kube';
import { storeContent, type Pin } from '@rukpak/provisioner';

import { CLIENT_LIMITS } from '../local-bundle.js';
import { download, flagOf } from './download.js';
import { isClaimed, type Migration, type Step } from './plan.js';

/**
 * Copies out what exists only on the disks of RukPak's Pods: uploads, and what a URL gave when it was fetched. Other
 * sources can be fetched again as they were. It downloads while planning, so that a failure changes nothing.
 */
export async function planRescue(migration: Migration, bundle: Bundle, servers: KubeObject[]): Promise<Step[]> {
  if (bundle.metadata.deletionTimestamp) return [];
  const { type } = bundle.spec.source;
  const running = servers.filter(({ metadata }) => !metadata.deletionTimestamp);
  // A provisioner that got here first is waiting for the upload, which only RukPak has.
  if (type === 'upload' && (running.length > 0 || !isClaimed(bundle))) return planUpload(migration, bundle, running);
  return type === 'http' && !isClaimed(bundle) && bundle.status?.phase === 'Unpacked'
    ? planContent(migration, bundle, running)
    : [];
}

async function planUpload(migration: Migration, bundle: Bundle, servers: KubeObject[]): Promise<Step[]> {
  const { store, options, warn } = migration;
  const { name } = bundle.metadata;
  if (await readUpload(store, bundle)) return [];
  const read = async (): Promise<Buffer | undefined> => {
    const file = options.uploadsFrom && join(options.uploadsFrom, `${name}.tgz`);
    const server = servers.find((each) => flagOf(each, 'upload-storage-dir')) ?? named(servers, 'core');
    const tgz =
      file && existsSync(file) ? await readFile(file) : await download(migration, server, `/uploads/${name}.tgz`);
    // RukPak keeps a broken upload too, but then it never unpacked it.
    if (tgz && bundle.status?.phase === 'Unpacked') await readArchive(tgz, CLIENT_LIMITS);
    return tgz;
  };
  const tgz = await read().catch((cause: unknown) => {
    if (options.abandonUploads) return undefined;
    throw new Error(
      `cannot save the upload of Bundle "${name}": ${messageOf(cause)}. Put ${name}.tgz in a directory for ` +
        '--uploads-from, or pass --abandon-uploads and upload it again later',
      { cause },
    );
  });
  if (tgz) return [{ description: `save the upload of Bundle "${name}"`, run: () => saveUpload(store, bundle, tgz) }];
  // One without a phase is a successor from an earlier run, and gets its predecessor's upload.
  if (bundle.status?.phase)
    warn(`no upload is saved for Bundle "${name}": what is installed stays, and "rukpakctl run" uploads it again`);
  return [];
}

async function planContent(migration: Migration, bundle: Bundle, servers: KubeObject[]): Promise<Step[]> {
  const { store, warn } = migration;
  const { name } = bundle.metadata;
  if (await store.head({ purpose: 'content', name })) return [];
  const { provisionerClassName, source } = bundle.spec;
  const service = /\/\/([^./:]+)/.exec(bundle.status?.contentURL ?? '')?.[1];
  const server =
    named(servers, service) ?? named(servers, provisionerClassName === HELM_PROVISIONER ? 'helm-provisioner' : 'core');
  try {
    const tgz = await download(migration, server, `/bundles/${name}.tgz`);
    if (!tgz) throw new Error('RukPak no longer has it');
    const { fetched, content } = await unpack(provisionerClassName, await readArchive(tgz, CLIENT_LIMITS));
    const saved = { bytes: await packArchive(content), pin: { source, digest: digestFiles(fetched) } };
    return [{ description: `save the content of Bundle "${name}"`, run: () => saveContent(store, bundle, saved) }];
  } catch (error) {
    warn(
      `the content of Bundle "${name}" will be fetched from its URL again, which changes nothing that is installed: ${messageOf(error)}`,
    );
    return [];
  }
}

/** From RukPak's stored form to ours. Of a registry bundle it kept the conversion alone, which is all that a plain deployment reads. */
async function unpack(bundleClass: string, stored: Files): Promise<{ fetched: Files; content: Files }> {
  const context = { limits: CLIENT_LIMITS, flags: {}, signal: AbortSignal.timeout(CLIENT_LIMITS.timeoutMs) };
  if (bundleClass === PLAIN_PROVISIONER) return { fetched: stored, content: await plainFormat.unpack(stored, context) };
  if (bundleClass !== HELM_PROVISIONER) return { fetched: stored, content: stored };
  // RukPak put a chart that had no directory of its own under this one.
  const fetched = stored.has('chart/Chart.yaml') ? filesUnder(stored, 'chart') : stored;
  return { fetched, content: await helmFormat.unpack(fetched, context) };
}

export async function saveUpload(store: ChunkStore, bundle: Bundle, tgz: Buffer): Promise<void> {
  // Without its status: an unpacked Bundle would refuse an upload.
  await storeUpload(store, { ...bundle, status: undefined }, tgz);
}

/** The Bundle owns it, because it may be deleted before a provisioner has put its finalizer on it. */
export function saveContent(store: ChunkStore, bundle: Bundle, content: { bytes: Buffer; pin: Pin }): Promise<void> {
  const {
    apiVersion,
    kind,
    metadata: { name, uid = '' },
  } = bundle;
  return storeContent(store, bundle, content, [{ apiVersion, kind, name, uid }]);
}

function named(servers: KubeObject[], name: string | undefined): KubeObject | undefined {
  return servers.find(({ metadata }) => metadata.name === name);
}
