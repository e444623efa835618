import { hooksFor } from '@rukpak/engine';
import { describeRef, refOf } from '@rukpak/kube';
import type { Command } from 'commander';

import { withCluster } from '../cluster-access.js';
import type { Candidate } from '../diff/candidate.js';
import { propose, type ProposalOptions } from '../diff/proposal.js';
import { changeLines, tally, unifiedDiff } from '../diff/report.js';
import { readLocalBundle } from '../local-bundle.js';
import { formatOption, helmBinaryOption, outputOption, parseName, systemNamespaceOption } from '../options.js';
import { printData, type DataFormat } from '../output/data.js';
import { note, print, say, warn } from '../output/messages.js';
import { addRenderSettingOptions } from '../settings.js';

const EXIT = { same: 0, different: 1, failed: 2 };

const EXAMPLES = `
Exits with 0 if nothing would change, 1 if something would, and 2 on a failure.

Examples:
  rukpakctl diff shop ./bundle
  rukpakctl diff web ./chart -f values.yaml
  rukpakctl diff shop ./bundle -o json | jq '.changes[] | select(.action == "delete")'`;

interface DiffOptions extends ProposalOptions {
  output?: DataFormat;
}

export function registerDiff(program: Command): void {
  addRenderSettingOptions(program.command('diff'))
    .description('show what installing a local bundle would change')
    .argument('<name>', 'the BundleDeployment, which need not exist yet', parseName)
    .argument('<bundle>', 'a directory, a .tgz or one file of manifests')
    .addOption(formatOption('told from the files'))
    .addOption(outputOption())
    .addOption(helmBinaryOption())
    .addOption(systemNamespaceOption())
    .addHelpText('after', EXAMPLES)
    // A script must not take a mistyped flag for a difference.
    .exitOverride(({ exitCode }) => process.exit(exitCode && EXIT.failed))
    .action(diff);
}

async function diff(name: string, location: string, options: DiffOptions, command: Command): Promise<void> {
  process.exitCode = EXIT.failed;
  const files = await readLocalBundle(location);
  const { candidate, changes } = await withCluster(command, (client) => propose(client, name, files, options));
  candidate.warnings.forEach((warning) => warn(warning));
  if (options.output) {
    const entries = changes.map(({ before, after, ...change }) => ({
      ...change,
      diff: unifiedDiff({ ...change, before, after }).join('\n') || undefined,
    }));
    printData({ changes: entries }, options.output);
  } else if (changes.length > 0) {
    print(changes.flatMap(changeLines));
    say(tally(changes));
  } else note('no differences');
  noteHooks(candidate);
  process.exitCode = changes.length > 0 ? EXIT.different : EXIT.same;
}

function noteHooks({ hooks, previous, installed }: Candidate): void {
  const events =
    previous.length > 0 ? (['pre-upgrade', 'post-upgrade'] as const) : (['pre-install', 'post-install'] as const);
  for (const event of installed ? [] : events) {
    for (const hook of hooksFor(hooks, event)) note(`the ${event} hook ${describeRef(refOf(hook))} would run`);
  }
}
