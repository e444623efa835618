import { readFile } from 'node:fs/promises';

import { isRecord, messageOf, parseYaml, toYaml } from '@rukpak/kube';
import { InvalidArgumentError, type Command } from 'commander';

type Config = Record<string, unknown>;

export interface ConfigOptions {
  config?: string;
  values?: string;
}

export function addConfigOptions(command: Command): Command {
  return command
    .option('--config <file>', "a YAML or JSON file that holds the deployment's spec.config")
    .option('-f, --values <file>', "a chart's values, which replace spec.config.values", onlyOnce);
}

/** The `spec.config` that the options make of the current one. */
export async function readConfig({ config, values }: ConfigOptions, current?: Config): Promise<Config | undefined> {
  const base = config === undefined ? current : await readMapping(config, "a deployment's spec.config");
  if (values === undefined) return base;
  // As text, because the API server would drop a null, which unsets a chart's default.
  return { ...base, values: toYaml(await readMapping(values, "a chart's values")) };
}

async function readMapping(path: string, meaning: string): Promise<Config> {
  const text = await readFile(path).catch((error: unknown) => {
    throw new Error(`cannot read ${path}: ${messageOf(error)}`, { cause: error });
  });
  const [mapping = {}, ...more] = parseYaml(path, text);
  if (isRecord(mapping) && more.length === 0) return mapping;
  throw new Error(`${path} must hold one mapping: the content of ${meaning}`);
}

/** Helm merges several, so keeping only the last would surprise. */
function onlyOnce(path: string, earlier: string | undefined): string {
  if (earlier === undefined) return path;
  throw new InvalidArgumentError('Give one file. To layer several, use valuesFrom in --config.');
}
