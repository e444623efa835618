import { FORMAT_NAMES } from '@rukpak/api';
import type { Files } from '@rukpak/core';
import { prepareScoped } from '@rukpak/engine';
import { messageOf, type KubeObject } from '@rukpak/kube';
import { PROVISIONER_IDS } from '@rukpak/local-cluster';
import type { Command } from 'commander';

import { withCluster } from '../cluster-access.js';
import { propose, type ProposalOptions } from '../diff/proposal.js';
import { readLocalBundle } from '../local-bundle.js';
import { formatOption, helmBinaryOption, outputOption, releaseNameOption, systemNamespaceOption } from '../options.js';
import { printData, type DataFormat } from '../output/data.js';
import { counted, print } from '../output/messages.js';
import { guessScopes } from '../rendering/default-namespace.js';
import { allObjects, formatOf, renderBundle } from '../rendering/render-bundle.js';
import { addRenderSettingOptions, readSettings } from '../settings.js';
import { paint, printable } from '../terminal.js';

const EXAMPLES = `
Examples:
  rukpakctl validate ./bundle                        needs no cluster
  rukpakctl validate bundles/* --strict              for CI: a warning fails too
  rukpakctl validate ./chart --server --name web     also asks the cluster, as deployment "web"`;

interface ValidateOptions extends ProposalOptions {
  name: string;
  server?: boolean;
  strict?: boolean;
  output?: DataFormat;
}

interface Findings {
  objects: KubeObject[];
  warnings: string[];
}

interface Verdict {
  bundle: string;
  valid: boolean;
  format?: string;
  objects?: number;
  warnings: string[];
  error?: string;
}

export function registerValidate(program: Command): void {
  addRenderSettingOptions(program.command('validate'))
    .description('check local bundles as their provisioner would')
    .argument('<bundle...>', 'directories, .tgz files or files of manifests')
    .option('--server', "also check kinds, fields and ownership, by the cluster's dry run")
    .option('--strict', 'fail on a warning too')
    .addOption(formatOption('told from the files'))
    .addOption(releaseNameOption())
    .addOption(outputOption())
    .addOption(helmBinaryOption())
    .addOption(systemNamespaceOption())
    .addHelpText('after', EXAMPLES)
    .action(validate);
}

async function validate(locations: string[], options: ValidateOptions, command: Command): Promise<void> {
  const verdicts: Verdict[] = [];
  for (const location of locations) {
    const verdict = await judge(location, options, command);
    verdicts.push(verdict);
    if (!options.output) print(verdictLines(verdict));
  }
  if (options.output) printData(verdicts, options.output);
  if (!verdicts.every(({ valid }) => valid)) process.exitCode = 1;
}

async function judge(bundle: string, options: ValidateOptions, command: Command): Promise<Verdict> {
  try {
    const files = await readLocalBundle(bundle);
    const format = FORMAT_NAMES[PROVISIONER_IDS[options.format ?? formatOf(files)]];
    const { objects, warnings } = options.server
      ? (await withCluster(command, (client) => propose(client, options.name, files, options))).candidate
      : await checkOffline(files, options);
    return { bundle, valid: !options.strict || warnings.length === 0, format, objects: objects.length, warnings };
  } catch (error) {
    return { bundle, valid: false, warnings: [], error: messageOf(error) };
  }
}

async function checkOffline(files: Files, options: ValidateOptions): Promise<Findings> {
  const { name, helmBinary, format = formatOf(files) } = options;
  const { installNamespace, config } = await readSettings(options, PROVISIONER_IDS[format]);
  const rendering = await renderBundle(files, { format, name, installNamespace, config, helmBinary });
  const { objects, warnings } = prepareScoped(rendering, guessScopes(allObjects(rendering)));
  return { objects, warnings: [...(rendering.warnings ?? []), ...warnings] };
}

function verdictLines({ bundle, valid, format, objects, warnings, error }: Verdict): string[] {
  const indented = (text: string): string => printable(text).replaceAll('\n', '\n    ');
  const content = objects === undefined ? '' : ` (${format}, ${counted(objects, 'object')})`;
  return [
    `${printable(bundle)}: ${valid ? paint('green', 'valid') : paint('red', 'invalid')}${content}`,
    ...warnings.map((warning) => `  ${paint('yellow', 'warning:')} ${indented(warning)}`),
    ...(error ? [`  ${paint('red', 'error:')} ${indented(error)}`] : []),
  ];
}
