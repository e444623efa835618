import { InvalidInput, type References } from '@rukpak/core';
import { CONFIG_MAP, SECRET, isRecord, messageOf, type ConfigMap, type Kind, type KubeClient } from '@rukpak/kube';
import type { KubeObject } from '@rukpak/kube';

import { referencesIn } from '../rendering/cluster-references.js';
import type { DeclaredObjects } from './declared-objects.js';

/**
 * What a nested deployment names is taken from the tree's own objects, since those will be installed by then. Only for
 * the rest is `cluster` called, so a tree that is complete in itself needs none.
 */
export function nestedReferences(declared: DeclaredObjects, namespace: string, cluster: () => KubeClient): References {
  async function fromCluster<T>({ kind }: Kind, name: string, read: (live: References) => Promise<T>): Promise<T> {
    try {
      return await read(referencesIn(cluster(), namespace));
    } catch (error) {
      if (error instanceof InvalidInput) throw error;
      throw new Error(
        `${kind} ${namespace}/${name} is not among the rendered objects, and cannot be read from a cluster: ${messageOf(error)}. Give --kubeconfig for a cluster that has it`,
        { cause: error },
      );
    }
  }

  return {
    namespace,
    async secret(name) {
      const secret = declared.find(SECRET, namespace, name);
      return secret ? dataOf(secret) : fromCluster(SECRET, name, (live) => live.secret(name));
    },
    async configMap(name) {
      const configMap = declared.find(CONFIG_MAP, namespace, name) as ConfigMap | undefined;
      return configMap ?? fromCluster(CONFIG_MAP, name, (live) => live.configMap(name));
    },
    wakeOnSecret: () => Promise.resolve(),
  };
}

function dataOf({ data, stringData }: KubeObject): Record<string, Buffer> {
  const decoded = (values: unknown, encoding: BufferEncoding): [string, Buffer][] =>
    Object.entries(isRecord(values) ? values : {}).map(([key, value]) => [
      key,
      Buffer.from(String(value ?? ''), encoding),
    ]);
  return Object.fromEntries([...decoded(data, 'base64'), ...decoded(stringData, 'utf8')]);
}
