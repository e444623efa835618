import { BUNDLE_DEPLOYMENT, type Bundle } from '@rukpak/api';
import { latestEntry, runningEntry } from '@rukpak/lifecycle';
import { RevisionStore, UnreadableLedger } from '@rukpak/revisions';

import type { Environment } from '../environment.js';

/**
 * A Bundle from a backup names its deployment by a UID that no longer exists, so the garbage collector deletes it.
 * The restored deployment then makes it again, and must find the same commit or upload.
 */
export async function isRestoredInUse({ client, store }: Environment, { metadata }: Bundle): Promise<boolean> {
  const owner = metadata.ownerReferences?.find(({ kind }) => kind === BUNDLE_DEPLOYMENT.kind);
  if (!owner) return false;
  const deployment = await client.get({ ...BUNDLE_DEPLOYMENT, name: owner.name }, { metadataOnly: true });
  if (deployment?.metadata.uid === owner.uid) return false;
  // Another provisioner may write that ledger, so no cache is used.
  const ledger = await new RevisionStore(client, store).readLedger(owner.name).catch((error: unknown) => {
    if (!(error instanceof UnreadableLedger)) throw error;
  });
  if (!ledger || ledger.uninstalling || ledger.uninstalled) return false;
  return [latestEntry(ledger), runningEntry(ledger)].some((entry) => entry?.bundle === metadata.name);
}
