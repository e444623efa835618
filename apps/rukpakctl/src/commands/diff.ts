import type { KubeClient } from '@rukpak/kube';
import { Option, type Command } from 'commander';

import { withCluster } from '../cluster-access.js';
import { requireDeployment } from '../deployments.js';
import { differencesBetween, parseRevisionRange, type RevisionRange } from '../diff/between-revisions.js';
import { previewPending } from '../diff/pending.js';
import { propose, type ProposalOptions } from '../diff/proposal.js';
import { printDifferences, printProposal } from '../diff/report.js';
import { openInstallation } from '../inspect/installation.js';
import { readLocalBundle } from '../local-bundle.js';
import { formatOption, helmBinaryOption, outputOption, parseName, systemNamespaceOption } from '../options.js';
import type { DataFormat } from '../output/data.js';
import { addRenderSettingOptions } from '../settings.js';

const EXIT = { same: 0, different: 1, failed: 2 };

const EXAMPLES = `
Exits with 0 if nothing would change, 1 if something would, and 2 on a failure.

Examples:
  rukpakctl diff shop ./bundle
  rukpakctl diff web ./chart -f values.yaml
  rukpakctl diff shop --pending
  rukpakctl diff shop --revisions 3..5
  rukpakctl diff shop ./bundle -o json | jq '.changes[] | select(.action == "delete")'`;

interface DiffOptions extends ProposalOptions {
  output?: DataFormat;
  pending?: boolean;
  revisions?: RevisionRange;
}

// A stored revision is not rendered again.
const RENDER_SETTINGS = ['namespace', 'config', 'values', 'adopt', 'format'];

export function registerDiff(program: Command): void {
  addRenderSettingOptions(program.command('diff'))
    .description('show what a local bundle or a waiting plan would change')
    .argument('<name>', 'the BundleDeployment, which need not exist yet', parseName)
    .argument('[bundle]', 'a directory, a .tgz or one file of manifests')
    .addOption(
      new Option('--pending', 'instead of a bundle: the plan that waits for approval').conflicts([
        'revisions',
        ...RENDER_SETTINGS,
      ]),
    )
    .addOption(
      new Option('--revisions <A..B>', 'instead of a bundle: compare two stored revisions')
        .argParser(parseRevisionRange)
        .conflicts(RENDER_SETTINGS),
    )
    .addOption(formatOption('told from the files'))
    .addOption(outputOption())
    .addOption(helmBinaryOption())
    .addOption(systemNamespaceOption())
    .addHelpText('after', EXAMPLES)
    // A script must not take a mistyped flag for a difference.
    .exitOverride(({ exitCode }) => process.exit(exitCode && EXIT.failed))
    .action(diff);
}

async function diff(name: string, location: string | undefined, options: DiffOptions, command: Command): Promise<void> {
  process.exitCode = EXIT.failed;
  if ((location === undefined) !== Boolean(options.pending ?? options.revisions))
    throw new Error('give exactly one of a bundle, --pending and --revisions');
  const files = location === undefined ? undefined : await readLocalBundle(location);
  const differs = await withCluster(command, async (client) =>
    files
      ? printProposal(await propose(client, name, files, options), options.output)
      : diffStored(client, name, options),
  );
  process.exitCode = differs ? EXIT.different : EXIT.same;
}

async function diffStored(
  client: KubeClient,
  name: string,
  { revisions, systemNamespace, output }: DiffOptions,
): Promise<boolean> {
  const deployment = await requireDeployment(client, name);
  if (!revisions) return printProposal(await previewPending(client, deployment, systemNamespace), output);
  const { history } = await openInstallation(client, deployment, systemNamespace);
  return printDifferences(await differencesBetween(history, name, revisions), output);
}
