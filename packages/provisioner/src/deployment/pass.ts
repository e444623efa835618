import { BUNDLE_DEPLOYMENT, OWNER_KIND_LABEL, OWNER_NAME_LABEL, STORE_LABEL, type BundleDeployment } from '@rukpak/api';
import type { References } from '@rukpak/core';
import type { Kept, Labelling, RetentionPolicy, Scope } from '@rukpak/engine';
import { describeRef, type KubeClient, type ObjectRef } from '@rukpak/kube';

import { History } from '../revisions/history.js';
import type { Runtime } from '../runtime.js';
import type { Candidate } from './candidate.js';

export const LABELLING: Labelling = {
  common: { [OWNER_KIND_LABEL]: BUNDLE_DEPLOYMENT.kind },
  ownerLabel: OWNER_NAME_LABEL,
  // Revisions carry the owner labels too.
  selector: `${OWNER_KIND_LABEL}=${BUNDLE_DEPLOYMENT.kind},!${STORE_LABEL}`,
};

/** What is remembered of a deployment between reconciles. Losing it costs a little time and nothing else. */
export interface Memory {
  /** A render that was not stored, because it failed or may not be applied yet. */
  candidate?: { inputDigest: string; expires: number; result: Promise<Candidate> };
  /** When the revision with this ID first met an error that looks permanent. */
  failing?: { id: string; since: number };
  /** When we began to wait for this Bundle. */
  unpacking?: { bundle: string; since: number };
}

/** One reconcile of one deployment. */
export interface Pass {
  runtime: Runtime;
  deployment: BundleDeployment;
  references: References;
  memory: Memory;
  history: History;
  scope: Scope;
  /** What the engine has written so far. */
  writes: { ref: ObjectRef; action: 'created' | 'updated' }[];
}

export async function beginPass(given: Pick<Pass, 'runtime' | 'deployment' | 'references' | 'memory'>): Promise<Pass> {
  const { runtime, deployment } = given;
  const { client, tracker, store } = runtime;
  const writes: Pass['writes'] = [];
  const owners = new Map<string, Promise<boolean>>();
  const scope: Scope = {
    owner: deployment.metadata.name,
    client: clientFor(client, deployment, store.namespace),
    tracker,
    adopt: deployment.spec.adopt ?? false,
    ignore: deployment.spec.ignoreDifferences ?? [],
    onWrite: (ref, action) => writes.push({ ref, action }),
    ownerExists(name) {
      const exists =
        owners.get(name) ?? client.get({ ...BUNDLE_DEPLOYMENT, name }, { metadataOnly: true }).then(Boolean);
      owners.set(name, exists);
      return exists;
    },
  };
  return { ...given, scope, writes, history: await History.open(runtime, scope.owner) };
}

/** The identity under which a deployment's objects are read and written. */
function clientFor(client: KubeClient, { spec }: BundleDeployment, systemNamespace: string): KubeClient {
  if (!spec.serviceAccount) return client;
  const { name, namespace = spec.installNamespace ?? systemNamespace } = spec.serviceAccount;
  return client.impersonate(`system:serviceaccount:${namespace}:${name}`);
}

export function retentionPolicy({ spec, metadata }: BundleDeployment, systemNamespace: string): RetentionPolicy {
  return {
    // Purge is about deleting the deployment. An upgrade never purges.
    purge: spec.deletionPolicy === 'Purge' && metadata.deletionTimestamp !== undefined,
    protectedNamespaces: [systemNamespace, spec.installNamespace ?? systemNamespace],
  };
}

export async function announceKept({ runtime, deployment }: Pass, kept: Kept[]): Promise<void> {
  await Promise.all(
    kept.map(({ ref, reason }) => runtime.events.record(deployment, 'Kept', `Kept ${describeRef(ref)}: ${reason}`)),
  );
}
