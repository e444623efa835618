import { readFile } from 'node:fs/promises';

import { isRecord, parseYaml } from '@rukpak/kube';

/** Reads what would be a deployment's `spec.config` from a YAML or JSON file. */
export async function readConfigFile(path: string): Promise<Record<string, unknown>> {
  const [config = {}, ...more] = parseYaml(path, await readFile(path));
  if (isRecord(config) && more.length === 0) return config;
  throw new Error(`${path} must hold one mapping: the content of a deployment's spec.config`);
}
