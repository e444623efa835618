import type { IncomingMessage } from 'node:http';

import { BUNDLE, type Bundle } from '@rukpak/api';
import { limitMessage, readUpload, storeUpload, type ChunkStore, type Limits } from '@rukpak/core';
import type { KubeClient } from '@rukpak/kube';

import { authenticate, isAllowed, verbOf } from './access.js';

const ROUTE = /^\/(bundles|uploads)\/([a-z0-9](?:[-a-z0-9.]{0,50}[a-z0-9])?)\.tgz$/;

export interface RouteContext {
  client: KubeClient;
  store: ChunkStore;
  limits: Limits;
}

export interface Answer {
  status: number;
  /** An archive, or a message. */
  body?: Buffer | string;
  headers?: Record<string, string>;
}

export async function answer(request: IncomingMessage, context: RouteContext): Promise<Answer> {
  const { client, store } = context;
  const { method = 'GET', url = '' } = request;
  // Neither decoded nor normalised, so the path that is authorised is the path that is served.
  const [path = ''] = url.split('?');
  const verb = verbOf(method);

  const caller = await authenticate(client, request);
  if (!caller) {
    const body = 'Unauthorized: send a bearer token or a client certificate of this cluster';
    return { status: 401, body, headers: { 'www-authenticate': 'Bearer' } };
  }
  if (!(await isAllowed(client, caller, verb, path))) {
    const role = path.startsWith('/uploads/') ? 'bundle-uploader' : 'bundle-reader';
    return {
      status: 403,
      body: `Forbidden: user "${caller.username}" cannot ${verb} ${path}: see ClusterRole ${role}`,
    };
  }

  const [, area, name] = ROUTE.exec(path) ?? [];
  if (!name) return { status: 404, body: 'not found: the paths are /bundles/<name>.tgz and /uploads/<name>.tgz' };
  const allowed = area === 'uploads' ? ['GET', 'HEAD', 'PUT'] : ['GET', 'HEAD'];
  if (!allowed.includes(method)) {
    return { status: 405, body: `method ${method} is not allowed`, headers: { allow: allowed.join(', ') } };
  }

  const bundle = await client.get<Bundle>({ ...BUNDLE, name });
  if (!bundle) return { status: 404, body: `bundles.core.rukpak.io "${name}" not found` };
  if (method === 'PUT') return receiveUpload(request, bundle, context);
  if (area === 'uploads') return archive(await readUpload(store, bundle), `bundle "${name}" has no upload`);
  const content = bundle.status?.phase === 'Unpacked' ? await store.get({ purpose: 'content', name }) : undefined;
  return archive(content?.bytes, `bundle "${name}" is not unpacked`);
}

function archive(tgz: Buffer | undefined, whyNot: string): Answer {
  return tgz ? { status: 200, body: tgz } : { status: 404, body: whyNot };
}

async function receiveUpload(request: IncomingMessage, bundle: Bundle, context: RouteContext): Promise<Answer> {
  const { client, store, limits } = context;
  const tgz = await readBody(request, limits.storedBytes);
  if (!tgz) return { status: 413, body: limitMessage(limits, 'storedBytes') };
  // The Bundle may have been unpacked while a slow body arrived.
  const current = await client.get<Bundle>({ ...BUNDLE, name: bundle.metadata.name });
  if (!current) return { status: 404, body: `bundles.core.rukpak.io "${bundle.metadata.name}" not found` };
  const result = await storeUpload(store, current, tgz);
  if (result.state === 'refused') return { status: 409, body: result.message };
  return { status: result.state === 'stored' ? 201 : 204 };
}

/** Undefined past the limit. The request is left open, so that the caller still gets an answer. */
async function readBody(request: IncomingMessage, limit: number): Promise<Buffer | undefined> {
  if (Number(request.headers['content-length']) > limit) return undefined;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > limit) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
