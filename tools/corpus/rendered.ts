import { parseJson, type KubeObject } from '@rukpak/kube';

import type { Environment } from '../e2e/support/environment.js';

/** What `rukpakctl render` gives. */
export async function rendered(env: Environment, path: string, ...args: string[]): Promise<KubeObject[]> {
  const { code, stdout, stderr } = await env.rukpakctl(['render', path, '-o', 'json', ...args]);
  if (code !== 0) throw new Error(`rukpakctl render: ${stderr.trim()}`);
  return (parseJson(stdout) as { items: KubeObject[] }).items;
}
