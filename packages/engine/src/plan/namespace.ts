import { NAMESPACE, hasStatus, type KubeClient, type KubeObject } from '@rukpak/kube';

import type { NamespaceStep } from '../steps.js';
import type { Target } from '../target.js';
import { planObject } from './object.js';
import type { Stage } from './stage.js';

export async function* planNamespace(target: Target, { name, declared }: NamespaceStep): AsyncGenerator<Stage> {
  if (await findNamespace(target.client, name)) return;
  const change = declared
    ? await planObject(target, { manifest: declared, installed: false })
    : ({ type: 'create', ref: { ...NAMESPACE, name }, object: { ...NAMESPACE, metadata: { name } } } as const);
  yield { decisions: [change] };
}

/** An account confined to its namespace may not be allowed to see it. Then it is taken to exist. */
export async function findNamespace(client: KubeClient, name: string): Promise<KubeObject | undefined> {
  try {
    return await client.get({ ...NAMESPACE, name }, { metadataOnly: true });
  } catch (error) {
    if (hasStatus(error, 403)) return { ...NAMESPACE, metadata: { name } };
    throw error;
  }
}
