import { ownerLabels } from '@rukpak/api';
import type { Target } from '@rukpak/core';
import { SECRET, describeRef, messageOf, refOf, type ObjectRef, type Secret } from '@rukpak/kube';

import { decodeRelease, type Release } from './codec.js';

/** On the records that we write: the ID of the revision that each mirrors. */
export const REVISION_ANNOTATION = 'core.rukpak.io/revision-id';

/** One of a release's Secrets, as far as its metadata tells. */
export interface ReleaseRecord {
  ref: ObjectRef;
  version: number;
  status: string;
  /** It carries the owner labels of the deployment that has the release's name. */
  ours: boolean;
  /** Absent if Helm or RukPak wrote it. */
  revisionId?: string;
}

/** The oldest first. */
export async function listRecords({ name, namespace, cluster }: Target): Promise<ReleaseRecord[]> {
  const secrets = await cluster.list(SECRET, {
    namespace,
    labelSelector: `owner=helm,name=${name}`,
    metadataOnly: true,
  });
  return secrets
    .map((secret) => {
      const { labels = {}, annotations = {} } = secret.metadata;
      return {
        ref: refOf(secret),
        version: Number(labels.version),
        status: labels.status ?? 'unknown',
        ours: Object.entries(ownerLabels(name)).every(([key, value]) => labels[key] === value),
        revisionId: annotations[REVISION_ANNOTATION],
      };
    })
    .filter(({ version }) => Number.isSafeInteger(version))
    .sort((a, b) => a.version - b.version);
}

export async function readRelease({ cluster }: Pick<Target, 'cluster'>, { ref }: ReleaseRecord): Promise<Release> {
  const secret = await cluster.get<Secret>(ref);
  try {
    return await decodeRelease(Buffer.from(secret?.data?.release ?? '', 'base64').toString());
  } catch (cause) {
    throw new UnreadableRecord(`cannot read ${describeRef(ref)}: ${messageOf(cause)}`, { cause });
  }
}

export class UnreadableRecord extends Error {}

/** Whether the Helm CLI installed this release, and we have not yet completed a revision of it. */
export function isForeign(records: ReleaseRecord[]): boolean {
  const live = sinceUninstall(records);
  return live.some(({ ours }) => !ours) && !live.some(({ ours, status }) => ours && status !== 'failed');
}

/** `helm uninstall --keep-history` leaves records of a release that no longer exists. */
export function sinceUninstall(records: ReleaseRecord[]): ReleaseRecord[] {
  return records.slice(records.findLastIndex(({ status }) => status === 'uninstalled') + 1);
}
