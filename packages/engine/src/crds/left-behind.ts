import { isDeepStrictEqual } from 'node:util';

import { describeRef, fieldAt, hasStatus, refOf, summarize } from '@rukpak/kube';
import type { KubeClient, KubeObject, ObjectRef } from '@rukpak/kube';

import type { Detach } from '../changes.js';
import { FIELD_MANAGER } from '../marks.js';
import { instanceKind, schemaOf, storageVersionOf, storedVersionsOf, usesWebhook, versionsOf } from './versions.js';

const BUILT_IN_FINALIZERS = ['orphan', 'foregroundDeletion'];

/** The Service that converts the CRD's resources, if one does. */
export function conversionServiceOf(crd: KubeObject): ObjectRef | undefined {
  const service = usesWebhook(crd) && fieldAt(crd, 'spec', 'conversion', 'webhook', 'clientConfig', 'service');
  if (!service) return undefined;
  const [namespace, name] = [String(fieldAt(service, 'namespace')), String(fieldAt(service, 'name'))];
  return { apiVersion: 'v1', kind: 'Service', namespace, name };
}

export function planDetach(live: KubeObject): Detach {
  const unserved = unconvertibleVersions(live);
  const loss = unserved.length > 0 ? `, and stop being served as ${unserved.join(', ')}` : '';
  const warning = `${describeRef(refOf(live))} is kept, but its conversion webhook goes. Its resources stay readable as ${String(storageVersionOf(live)?.name)}${loss}`;
  return { type: 'detach', ref: refOf(live), live, warning };
}

/** Makes a CRD do without its conversion webhook. Call it while that still answers. */
export async function detachWebhook(client: KubeClient, crd: KubeObject): Promise<void> {
  const kind = instanceKind(crd);
  if (kind && storedVersionsOf(crd).length > 1) {
    // Any write stores a resource in the storage version. If the webhook is down already, the stored bytes stay as they are.
    const resources = await client.list(kind, { metadataOnly: true }).catch(() => []);
    for (const resource of resources) await client.patch(refOf(resource), {}).catch(() => undefined);
  }
  const unserved = unconvertibleVersions(crd);
  const versions = versionsOf(crd).map((version) => ({
    ...version,
    served: Boolean(version.storage || (version.served && !unserved.includes(String(version.name)))),
  }));
  const spec = { conversion: { strategy: 'None', webhook: null }, versions };
  const metadata = { resourceVersion: crd.metadata.resourceVersion };
  await client.patch(refOf(crd), { metadata, spec }, { fieldManager: FIELD_MANAGER });
}

/** Warns of resources that nobody could delete once their operator is gone. */
export async function finalizerWarning(
  client: KubeClient,
  crd: KubeObject,
  pruned: ReadonlySet<string>,
): Promise<string | undefined> {
  const kind = instanceKind(crd);
  const resources = kind ? await client.list(kind, { metadataOnly: true }).catch(unreadable) : [];
  const held = resources.flatMap((resource) => {
    const { uid = '', finalizers = [] } = resource.metadata;
    const theirs = finalizers.filter((name) => !BUILT_IN_FINALIZERS.includes(name));
    return theirs.length > 0 && !pruned.has(uid) ? [`${describeRef(refOf(resource))} (${theirs.join(', ')})`] : [];
  });
  if (held.length === 0) return undefined;
  return `These kept resources have a finalizer, so deleting them hangs once their operator is gone: ${summarize(held, ', ')}. Delete them first, or remove the finalizer by hand`;
}

/** Without a webhook, a write through one of these would delete the fields that it does not know. */
function unconvertibleVersions(crd: KubeObject): string[] {
  const stored = schemaOf(storageVersionOf(crd));
  return versionsOf(crd)
    .filter((version) => version.served && !isDeepStrictEqual(schemaOf(version), stored))
    .map(({ name }) => String(name));
}

function unreadable(error: unknown): KubeObject[] {
  if (hasStatus(error, 403, 404, 429, 500)) return [];
  throw error;
}
