import { StringDecoder } from 'node:string_decoder';

import { acceptMetadata, withKind, type KubeClient, type ListOptions } from './client.js';
import { ApiError } from './errors.js';
import { parseJson } from './json.js';
import type { Kind, KubeObject } from './objects.js';
import type { Request } from './transport.js';

export interface WatchEvent {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  object: KubeObject;
}

type Line = WatchEvent | { type: 'ERROR'; object: { code: number; reason: string; message: string } };

/** One watch request. Resolves when the server ends it, and throws when the server stays silent past its own timeout. */
export async function watchEvents(
  client: KubeClient,
  kind: Kind,
  options: ListOptions & { resourceVersion: string; timeoutMs: number },
  onEvent: (event: WatchEvent) => void,
): Promise<void> {
  const { namespace, labelSelector, fieldSelector, metadataOnly, resourceVersion, timeoutMs, signal } = options;
  const timeoutSeconds = Math.ceil(timeoutMs / 1000);
  const request: Omit<Request, 'path'> = {
    method: 'GET',
    query: { watch: true, allowWatchBookmarks: true, resourceVersion, timeoutSeconds, labelSelector, fieldSelector },
    headers: {
      ...(metadataOnly && acceptMetadata('PartialObjectMetadata')),
      ...(client.impersonating && { 'impersonate-user': client.impersonating }),
    },
    signal,
    unqueued: true,
    idleTimeoutMs: timeoutSeconds * 1100 + 1000,
  };
  const collection = { apiVersion: kind.apiVersion, kind: kind.kind, namespace };
  const { body } = await client.withPathOf(collection, (path) => client.transport.open({ ...request, path }));

  const decoder = new StringDecoder('utf8');
  let partial = '';
  for await (const chunk of body as AsyncIterable<Buffer>) {
    const lines = decoder.write(chunk).split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? '';
    for (const line of lines.filter(Boolean)) {
      const { type, object } = parseJson(line) as Line;
      if (type === 'ERROR') throw new ApiError(object.code, object.reason, object.message);
      onEvent({ type, object: withKind(object, kind) });
    }
  }
}
