import { readFile } from 'node:fs/promises';

import { mergeMappings, parseMapping } from '@rukpak/format-helm';
import { messageOf, toYaml } from '@rukpak/kube';
import { Option, type Command } from 'commander';

import { warn } from '../output/messages.js';

type Config = Record<string, unknown>;

export interface ConfigOptions {
  config?: string;
  values?: string[];
  path?: string;
}

export function addConfigOptions(command: Command): Command {
  const collect = (path: string, earlier: string[] = []): string[] => [...earlier, path];
  return command
    .option('--config <file>', "a YAML or JSON file that holds the deployment's spec.config")
    .option(
      '-f, --values <file>',
      "a chart's values, which replace spec.config.values; repeatable, the last wins",
      collect,
    )
    .addOption(
      new Option(
        '--path <directory>',
        'the directory to build within the bundle, which is spec.config.path; implies --format kustomize',
      ).implies({ format: 'kustomize' }),
    );
}

/** The `spec.config` that the options make of the current one. */
export async function readConfig(
  { config, values, path }: ConfigOptions,
  current?: Config,
): Promise<Config | undefined> {
  const given = config === undefined ? current : await readMapping(config);
  const base = path === undefined ? given : { ...given, path };
  if (values === undefined) return base;
  const merged = (await Promise.all(values.map(readMapping))).reduce(mergeMappings);
  // As text, because the API server would drop a null, which unsets a chart's default.
  return { ...base, values: toYaml(merged) };
}

async function readMapping(path: string): Promise<Config> {
  const content = await readFile(path).catch((error: unknown) => {
    throw new Error(`cannot read ${path}: ${messageOf(error)}`, { cause: error });
  });
  // What a failed `command > file` leaves. It would silently reset every setting.
  if (content.length === 0) warn(`${path} is empty`);
  return parseMapping(path, content);
}
