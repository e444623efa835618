import { stringifyJson, toYaml, type KubeObject } from '@rukpak/kube';
import { PROVISIONER_NAMES, type ProvisionerName } from '@rukpak/local-cluster';
import { InvalidArgumentError, Option, type Command } from 'commander';

import { readLocalBundle } from '../local-bundle.js';
import { readConfigFile } from '../rendering/config-file.js';
import { withDefaultNamespace } from '../rendering/default-namespace.js';
import { allObjects, formatOf, renderBundle } from '../rendering/render-bundle.js';
import { printable } from '../terminal.js';

const EXAMPLES = `
Examples:
  rukpakctl render ./bundle
  rukpakctl render operator.tgz --namespace operators --config config.yaml
  rukpakctl render ./chart --name shop -o json | jq -r '.items[].kind'`;

interface RenderOptions {
  format?: ProvisionerName;
  namespace?: string;
  config?: string;
  name: string;
  helmBinary?: string;
  output: 'yaml' | 'json';
}

export function registerRender(program: Command): void {
  program
    .command('render')
    .description("print a local bundle's objects, without a cluster")
    .argument('<bundle>', 'a directory or a .tgz')
    .addOption(new Option('--format <format>', 'default: told from the files').choices(PROVISIONER_NAMES))
    .option('-n, --namespace <name>', "the deployment's spec.installNamespace", parseNamespace)
    .option('--config <file>', "a YAML or JSON file that holds the deployment's spec.config")
    .option('--name <name>', "the deployment's name, which is a chart's release name", 'release-name')
    .option('--helm-binary <path>', 'the Helm 4 that renders charts (default: the pinned one, installed on first use)')
    .addOption(new Option('-o, --output <format>', 'json is a v1 List').choices(['yaml', 'json']).default('yaml'))
    .addHelpText('after', EXAMPLES)
    .action(render);
}

async function render(path: string, options: RenderOptions): Promise<void> {
  const { name, namespace, helmBinary } = options;
  const files = await readLocalBundle(path);
  const format = options.format ?? formatOf(files);
  const config = options.config === undefined ? undefined : await readConfigFile(options.config);
  const rendering = await renderBundle(files, { format, name, installNamespace: namespace, config, helmBinary });
  for (const warning of rendering.warnings ?? []) process.stderr.write(`warning: ${printable(warning)}\n`);
  if (format === 'plain' && config) process.stderr.write('warning: a plain bundle takes no config\n');
  if (format === 'registry' && Array.isArray(rendering.memo) && rendering.memo.length > 0) {
    process.stderr.write('note: certificates and CA bundles are left out, as the provisioner issues them\n');
  }

  // A registry+v1 conversion has placed its objects already.
  const objects = allObjects(rendering);
  const placed = namespace && format !== 'registry' ? withDefaultNamespace(objects, namespace) : objects;
  process.stdout.write(options.output === 'json' ? asJsonList(placed) : placed.map(toYaml).join('---\n'));
}

function asJsonList(items: KubeObject[]): string {
  const json = stringifyJson({ apiVersion: 'v1', kind: 'List', items }, 2);
  // JSON leaves these control characters raw, and a terminal acts on some of them.
  return `${json.replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`)}\n`;
}

function parseNamespace(name: string): string {
  if (/^[a-z\d]([-a-z\d]{0,61}[a-z\d])?$/.test(name)) return name;
  throw new InvalidArgumentError('Use up to 63 lower-case letters, digits and "-", with no "-" at either end.');
}
