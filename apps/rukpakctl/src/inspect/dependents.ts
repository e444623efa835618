import { REGISTRY_PROVISIONER, type BundleDeployment } from '@rukpak/api';
import type { Requirement } from '@rukpak/api/internal';
import { brokenBy } from '@rukpak/catalog/internal';
import { ChunkStore, readArchive } from '@rukpak/core';
import type { Surroundings } from '@rukpak/core/internal';
import { registryFormat } from '@rukpak/format-registry';
import type { KubeClient } from '@rukpak/kube';

import { listDeployments } from '../deployments.js';
import { CLIENT_LIMITS } from '../local-bundle.js';

type Operator = Surroundings['operators'][number] & { provides: string[] };

/** A sentence for each deployment that needs the one about to be uninstalled. */
export async function dependentsOf(
  client: KubeClient,
  leaving: BundleDeployment,
  systemNamespace: string,
): Promise<string[]> {
  const { name } = leaving.metadata;
  const others = (await listDeployments(client)).filter(({ metadata }) => metadata.name !== name);
  const declared = others
    .filter(({ spec }) => spec.dependsOn?.some((dependency) => dependency.name === name))
    .map(({ metadata }) => `"${metadata.name}" depends on "${name}"`);
  const needy = others.filter(({ status }) => status?.source?.requires);
  const store = new ChunkStore(client, systemNamespace);
  const own = needy.length > 0 && (await operatorOf(store, leaving));
  if (!own) return declared;

  const staying = (await Promise.all(others.map((other) => operatorOf(store, other)))).filter(
    (other) => other !== undefined,
  );
  const served = [...(await client.discovery.served()).kinds.values()]
    .flat()
    .map(({ apiVersion, kind }) => `${apiVersion}/${kind}`);
  const now = { operators: [...staying, own], apis: new Set(served) };
  const afterwards = { operators: staying, apis: new Set(served.filter((api) => !own.provides.includes(api))) };
  const broken = needy.flatMap(({ metadata, status }) =>
    brokenBy(status?.source?.requires as Requirement[], now, afterwards).map(
      (need) => `this breaks "${metadata.name}", which needs ${need}`,
    ),
  );
  return [...declared, ...broken];
}

async function operatorOf(
  store: ChunkStore,
  { metadata, spec, status }: BundleDeployment,
): Promise<Operator | undefined> {
  if (spec.template.spec.provisionerClassName !== REGISTRY_PROVISIONER || !status?.activeBundle) return undefined;
  const blob = await store.get({ purpose: 'content', name: status.activeBundle });
  const context = { limits: CLIENT_LIMITS, flags: {}, signal: AbortSignal.timeout(CLIENT_LIMITS.timeoutMs) };
  const own = blob && (await registryFormat.identify?.(await readArchive(blob.bytes, CLIENT_LIMITS), context));
  const { package: name, version = '' } = status.source ?? {};
  const identity = name ? { provides: [], ...own, package: name, version } : own;
  return identity && { ...identity, deployment: metadata.name };
}
