import { toYaml } from '@rukpak/kube';
import type { ProvisionerName } from '@rukpak/local-cluster';
import { renderManifests } from '@rukpak/revisions';
import type { Command } from 'commander';

import { readLocalBundle } from '../local-bundle.js';
import { formatOption, helmBinaryOption, namespaceOption, outputOption, releaseNameOption } from '../options.js';
import { listOf, printData, type DataFormat } from '../output/data.js';
import { note, warn } from '../output/messages.js';
import { addConfigOptions, readConfig, type ConfigOptions } from '../rendering/config-file.js';
import { withDefaultNamespace } from '../rendering/default-namespace.js';
import { formatOf, localBuild } from '../rendering/local-build.js';

const EXAMPLES = `
Examples:
  rukpakctl render ./bundle
  rukpakctl render operator.tgz --namespace operators --config config.yaml
  rukpakctl render ./chart --name shop -o json | jq -r '.items[].kind'`;

interface RenderOptions extends ConfigOptions {
  format?: ProvisionerName;
  namespace?: string;
  name: string;
  helmBinary?: string;
  output: DataFormat;
}

export function registerRender(program: Command): void {
  addConfigOptions(program.command('render'))
    .description("print a local bundle's objects, without a cluster")
    .argument('<bundle>', 'a directory, a .tgz or one file of manifests')
    .addOption(formatOption('told from the files'))
    .addOption(namespaceOption())
    .addOption(releaseNameOption())
    .addOption(helmBinaryOption())
    .addOption(outputOption().default('yaml'))
    .addHelpText('after', EXAMPLES)
    .action(render);
}

async function render(path: string, options: RenderOptions): Promise<void> {
  const { name, namespace, helmBinary } = options;
  const files = await readLocalBundle(path);
  const format = options.format ?? formatOf(files);
  const config = await readConfig(options);
  const spec = { installNamespace: namespace, config };
  const { request, unpack } = await localBuild(files, { format, name, spec, helmBinary });
  const rendering = await renderManifests(request, await unpack());
  for (const warning of rendering.warnings ?? []) warn(warning);
  if (format === 'plain' && config) warn('a plain bundle takes no config');
  if (format === 'registry' && Array.isArray(rendering.memo) && rendering.memo.length > 0) {
    note('note: certificates and CA bundles are left out, as the provisioner issues them');
  }

  // A registry+v1 conversion has placed its objects already.
  const objects = [...(rendering.sharedCrds ?? []), ...rendering.objects, ...(rendering.hooks ?? [])];
  const placed = namespace && format !== 'registry' ? withDefaultNamespace(objects, namespace) : objects;
  if (options.output === 'json') printData(listOf(placed), 'json');
  else process.stdout.write(placed.map(toYaml).join('---\n'));
}
