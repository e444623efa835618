import { FORMAT_NAMES } from '@rukpak/api';
import type { Files } from '@rukpak/core';
import { messageOf, type KubeObject } from '@rukpak/kube';
import { PROVISIONER_IDS } from '@rukpak/local-cluster';
import { buildRevision } from '@rukpak/revisions';
import type { Command } from 'commander';

import { withCluster } from '../cluster-access.js';
import { propose, type ProposalOptions } from '../diff/proposal.js';
import { readLocalBundle } from '../local-bundle.js';
import { formatOption, helmBinaryOption, outputOption, releaseNameOption, systemNamespaceOption } from '../options.js';
import { printData, type DataFormat } from '../output/data.js';
import { counted, print } from '../output/messages.js';
import { formatOf, localBuild } from '../rendering/local-build.js';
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

interface BundleReport {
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
  const reports: BundleReport[] = [];
  for (const location of locations) {
    const report = await validateBundle(location, options, command);
    reports.push(report);
    if (!options.output) print(reportLines(report));
  }
  if (options.output) printData(reports, options.output);
  if (!reports.every(({ valid }) => valid)) process.exitCode = 1;
}

async function validateBundle(bundle: string, options: ValidateOptions, command: Command): Promise<BundleReport> {
  try {
    const files = await readLocalBundle(bundle);
    const format = FORMAT_NAMES[PROVISIONER_IDS[options.format ?? formatOf(files)]];
    const { objects, warnings } = options.server
      ? await withCluster(command, (client) => propose(client, options.name, files, options))
      : await checkOffline(files, options);
    return { bundle, valid: !options.strict || warnings.length === 0, format, objects: objects.length, warnings };
  } catch (error) {
    return { bundle, valid: false, warnings: [], error: messageOf(error) };
  }
}

async function checkOffline(files: Files, options: ValidateOptions): Promise<Findings> {
  const { name, helmBinary, format = formatOf(files) } = options;
  const spec = await readSettings(options, PROVISIONER_IDS[format]);
  const { request, unpack } = await localBuild(files, { format, name, spec, helmBinary });
  const { revision, warnings } = await buildRevision(request, unpack);
  return { objects: revision.objects, warnings };
}

function reportLines({ bundle, valid, format, objects, warnings, error }: BundleReport): string[] {
  const indented = (text: string): string => printable(text).replaceAll('\n', '\n    ');
  const content = objects === undefined ? '' : ` (${format}, ${counted(objects, 'object')})`;
  return [
    `${printable(bundle)}: ${valid ? paint('green', 'valid') : paint('red', 'invalid')}${content}`,
    ...warnings.map((warning) => `  ${paint('yellow', 'warning:')} ${indented(warning)}`),
    ...(error ? [`  ${paint('red', 'error:')} ${indented(error)}`] : []),
  ];
}
