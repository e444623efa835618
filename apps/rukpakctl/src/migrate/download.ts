import { fieldAt, messageOf, recordsAt, type KubeObject } from '@rukpak/kube';

import { podsOf } from './old-controllers.js';
import type { Migration } from './plan.js';
import { getFromPod } from './port-forward.js';

const DEFAULT_PORT = 8080;
const DOWNLOAD_TIMEOUT_MS = 60_000;

/** Undefined if the file is lost already: the server is gone, or each of its Pods says so. */
export async function download(
  { client, options }: Migration,
  server: KubeObject | undefined,
  path: string,
): Promise<Buffer | undefined> {
  if (!server) return undefined;
  const port = Number(flagOf(server, 'http-bind-address')?.split(':').at(-1) ?? DEFAULT_PORT);
  const timeoutMs = Math.min(options.timeout, DOWNLOAD_TIMEOUT_MS);
  const pods = await podsOf(client, server);
  let failure = pods.length === 0 ? `Deployment ${server.metadata.name} has no Pod` : undefined;
  for (const pod of pods) {
    const tgz = await getFromPod(client, pod, { port, path, timeoutMs }).catch((error: unknown) => {
      failure = `port-forward to Pod ${pod.metadata.name}: ${messageOf(error)}`;
    });
    if (tgz) return tgz;
  }
  if (failure) throw new Error(failure);
  return undefined;
}

export function flagOf(server: KubeObject, name: string): string | undefined {
  const words = recordsAt(server, 'spec', 'template', 'spec', 'containers').flatMap(
    (container) => (fieldAt(container, 'args') ?? []) as string[],
  );
  return words.find((word) => word.startsWith(`--${name}=`))?.slice(name.length + 3);
}
