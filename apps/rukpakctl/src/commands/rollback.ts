import type { BundleSource } from '@rukpak/api';
import type { KubeClient } from '@rukpak/kube';
import { historyUploadId, specDigest, type Entry } from '@rukpak/provisioner';
import type { Command } from 'commander';

import { withCluster } from '../cluster-access.js';
import { changeSpec, refuseIfSuspended, requireDeployment } from '../deployments.js';
import { followFor, reportInstalled } from '../follow-deployment.js';
import { openInstallation, type Installation } from '../inspect/installation.js';
import { addWaitOptions, parseCount, systemNamespaceOption, type WaitOptions } from '../options.js';
import { announce, warn } from '../output/messages.js';
import { uploadContent } from '../upload.js';

const EXAMPLES = `
Examples:
  rukpakctl rollback shop      to the last installed template and config that differ from today's
  rukpakctl rollback shop 3    to a revision that "rukpakctl history shop" lists`;

interface RollbackOptions extends WaitOptions {
  systemNamespace: string;
}

export function registerRollback(program: Command): void {
  addWaitOptions(program.command('rollback'), 'the revision is installed')
    .description("write an earlier revision's template and config back")
    .argument('<name>', 'a BundleDeployment')
    .argument('[revision]', 'default: the previous one', parseCount)
    .addOption(systemNamespaceOption())
    .addHelpText('after', EXAMPLES)
    .action((name: string, revision: number | undefined, options: RollbackOptions, command: Command) =>
      withCluster(command, (client) => rollBack(client, name, revision, options)),
    );
}

async function rollBack(
  client: KubeClient,
  name: string,
  wanted: number | undefined,
  options: RollbackOptions,
): Promise<void> {
  const installation = await openInstallation(client, await requireDeployment(client, name), options.systemNamespace);
  const { deployment, store } = installation;
  const { number, inputs, keepsUpload } = chooseEntry(installation, wanted);
  if (!inputs)
    throw new Error(`the template and config of revision ${number} are no longer stored: choose a later one`);
  const { template, config } = inputs;

  // Read first: the revision that this makes may push the old one out of the history.
  const upload = keepsUpload ? await store.get(historyUploadId(name, number)) : undefined;
  if (template.spec.source.type === 'upload') {
    if (!upload)
      throw new Error(`the upload of revision ${number} is no longer stored: send it again with "rukpakctl run"`);
    refuseIfSuspended(deployment);
  }
  const movable = movablePart(template.spec.source);
  if (movable) warn(`revision ${number} names ${movable}, which may hold other content by now`);

  const changed = await changeSpec(client, deployment, { template, config });
  announce(name, `rolled back to revision ${number}`);
  const follow = followFor(options.timeout);
  if (upload) await uploadContent(client, store, changed, upload.bytes, follow);
  if (options.wait) await reportInstalled(client, name, follow);
}

function chooseEntry({ deployment: { metadata, spec }, history }: Installation, wanted: number | undefined): Entry {
  // After a failed upgrade, this is the revision that still runs.
  const isPrevious = ({ state, inputs }: Entry): boolean =>
    state === 'installed' &&
    inputs !== undefined &&
    specDigest({ ...spec, config: undefined, ...inputs }) !== specDigest(spec);
  const entry = history.ledger.entries.findLast((candidate) =>
    wanted ? candidate.number === wanted : isPrevious(candidate),
  );
  if (entry) return entry;
  const missing = wanted ? `revision ${wanted}` : 'earlier revision with another template or config';
  throw new Error(`BundleDeployment "${metadata.name}" has no ${missing}: see "rukpakctl history ${metadata.name}"`);
}

function movablePart({ git, image }: BundleSource): string | undefined {
  if (git?.ref.branch) return `the branch ${git.ref.branch}`;
  return image && /(^|\/)[^/:@]+(:latest)?$/.test(image.ref) ? 'the image tag latest' : undefined;
}
