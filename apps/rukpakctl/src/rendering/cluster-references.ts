import { FORMAT_NAMES, STORE_LABEL } from '@rukpak/api';
import { InvalidInput, type References } from '@rukpak/core';
import { CONFIG_MAP, SECRET, type ConfigMap, type KubeClient, type Secret } from '@rukpak/kube';

/** Reads what a config names with the user's own rights. */
export function referencesIn(client: KubeClient, namespace: string): References {
  return {
    namespace,
    configMap: (name) => client.get<ConfigMap>({ ...CONFIG_MAP, namespace, name }),
    async secret(name) {
      const secret = await client.get<Secret>({ ...SECRET, namespace, name });
      // The provisioners refuse these, and a nested deployment could otherwise send one to its source.
      const account = secret?.metadata.annotations?.['kubernetes.io/service-account.name'] ?? '';
      if (secret?.metadata.labels?.[STORE_LABEL] || Object.hasOwn(FORMAT_NAMES, account))
        throw new InvalidInput(`Secret ${namespace}/${name} belongs to the provisioners: name a Secret of your own`);
      const entries = Object.entries(secret?.data ?? {}).map(
        ([key, value]) => [key, Buffer.from(value, 'base64')] as const,
      );
      return secret && Object.fromEntries(entries);
    },
    wakeOnSecret: () => Promise.resolve(),
  };
}
