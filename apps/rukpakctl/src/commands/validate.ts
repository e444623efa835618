import { FORMAT_NAMES } from '@rukpak/api';
import type { Files } from '@rukpak/core';
import { messageOf, type KubeClient, type KubeObject } from '@rukpak/kube';
import { PROVISIONER_IDS } from '@rukpak/local-cluster';
import { buildRevision } from '@rukpak/revisions';
import type { Command } from 'commander';

import { withCluster } from '../cluster-access.js';
import { proposeNested } from '../diff/nested.js';
import { propose, type ProposalOptions } from '../diff/proposal.js';
import { expandLocally } from '../expand/expand-locally.js';
import { expandOption, remarksOn, type Declares, type Nested } from '../expand/follow-nested.js';
import { readLocalBundle } from '../local-bundle.js';
import { formatOption, helmBinaryOption, outputOption, releaseNameOption, systemNamespaceOption } from '../options.js';
import { printData, type DataFormat } from '../output/data.js';
import { counted, print } from '../output/messages.js';
import { formatOf, localBuild, type LocalBuild } from '../rendering/local-build.js';
import { addRenderSettingOptions, readSettings } from '../settings.js';
import { paint, printable } from '../terminal.js';

const EXAMPLES = `
Examples:
  rukpakctl validate ./bundle                        needs no cluster
  rukpakctl validate bundles/* --strict              for CI: a warning fails too
  rukpakctl validate ./deployments --expand          also what each BundleDeployment in it installs
  rukpakctl validate ./chart --server --name web     also asks the cluster, as deployment "web"`;

interface ValidateOptions extends ProposalOptions {
  name: string;
  expand?: boolean;
  server?: boolean;
  strict?: boolean;
  output?: DataFormat;
}

interface Findings {
  objects: readonly KubeObject[];
  warnings: string[];
}

interface Checked {
  own: Findings;
  nested: Nested<Findings>[];
}

interface BundleReport {
  bundle: string;
  valid: boolean;
  format?: string;
  /** With those of the nested deployments. */
  objects?: number;
  nested?: { name: string; parent: string; state: string }[];
  warnings: string[];
  error?: string;
}

export function registerValidate(program: Command): void {
  addRenderSettingOptions(program.command('validate'))
    .description('check local bundles as their provisioner would')
    .argument('<bundle...>', 'directories, .tgz files or files of manifests')
    .option('--server', "also check kinds, fields and ownership, by the cluster's dry run")
    .option('--strict', 'fail on a warning too')
    .addOption(expandOption())
    .addOption(formatOption('told from the files'))
    .addOption(releaseNameOption())
    .addOption(outputOption())
    .addOption(helmBinaryOption())
    .addOption(systemNamespaceOption())
    .addHelpText('after', EXAMPLES)
    .action(validate);
}

async function validate(locations: string[], options: ValidateOptions, command: Command): Promise<void> {
  const { namespaced } = command.optsWithGlobals<{ namespaced?: boolean }>();
  if (namespaced && options.expand)
    throw new Error('--expand follows BundleDeployments, and does not go with --namespaced');
  if (namespaced && !options.server)
    throw new Error('--namespaced needs --server: only the cluster knows which kinds are cluster-scoped');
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
    const files = await readLocalBundle(bundle, options.format);
    const format = FORMAT_NAMES[PROVISIONER_IDS[options.format ?? formatOf(files)]];
    const { own, nested } = options.server
      ? await withCluster(command, (client) => checkOnServer(client, files, options))
      : await checkOffline(files, options, command);
    const { warnings: ofNested, errors } = remarksOn(nested);
    const warnings = [...own.warnings, ...ofNested];
    const followed = nested.flatMap((each) => (each.state === 'followed' ? [each.result] : []));
    return {
      bundle,
      valid: errors.length === 0 && (!options.strict || warnings.length === 0),
      format,
      objects: [own, ...followed].reduce((sum, { objects }) => sum + objects.length, 0),
      nested: options.expand ? nested.map(({ name, parent, state }) => ({ name, parent, state })) : undefined,
      warnings,
      error: errors.join('\n') || undefined,
    };
  } catch (error) {
    return { bundle, valid: false, warnings: [], error: messageOf(error) };
  }
}

async function checkOnServer(client: KubeClient, files: Files, options: ValidateOptions): Promise<Checked> {
  const own = await propose(client, options.name, files, options);
  return { own, nested: options.expand ? await proposeNested(client, options.name, own, options) : [] };
}

async function checkOffline(files: Files, options: ValidateOptions, command: Command): Promise<Checked> {
  const { name, helmBinary, systemNamespace, format = formatOf(files) } = options;
  const spec = await readSettings(options, PROVISIONER_IDS[format]);
  const own = await checkBuild(await localBuild(files, { format, name, spec, helmBinary, systemNamespace }));
  return { own, nested: options.expand ? await expandLocally(own, options, command, checkBuild) : [] };
}

async function checkBuild({ request, unpack }: LocalBuild): Promise<Findings & Declares> {
  const { revision, warnings } = await buildRevision(request, unpack);
  return { objects: revision.objects, namespace: revision.namespace, warnings };
}

function reportLines({ bundle, valid, format, objects, nested, warnings, error }: BundleReport): string[] {
  const indented = (text: string): string => printable(text).replaceAll('\n', '\n    ');
  const within = nested ? `, ${counted(nested.length, 'nested deployment')}` : '';
  const content = objects === undefined ? '' : ` (${format}, ${counted(objects, 'object')}${within})`;
  return [
    `${printable(bundle)}: ${valid ? paint('green', 'valid') : paint('red', 'invalid')}${content}`,
    ...warnings.map((warning) => `  ${paint('yellow', 'warning:')} ${indented(warning)}`),
    ...(error ? [`  ${paint('red', 'error:')} ${indented(error)}`] : []),
  ];
}
