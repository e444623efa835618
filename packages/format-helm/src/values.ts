import { InvalidInput, type References } from '@rukpak/core';
import { toYaml } from '@rukpak/kube';
import * as z from 'zod';

import { decodeText } from './text.js';

/** One values file. Text reaches Helm as the user wrote it, so that Helm's own parser and merge decide its meaning. */
export interface ValuesLayer {
  /** For messages. */
  origin: string;
  text: string;
  fromSecret: boolean;
}

export interface HelmConfig {
  /** Later layers win. */
  layers: ValuesLayer[];
  /** Keys of `spec.config` that mean nothing to this format. */
  ignored: string[];
}

const referenceSchema = z.strictObject({
  kind: z.enum(['Secret', 'ConfigMap'], 'must be Secret or ConfigMap'),
  name: z.string('must be the name of a Secret or ConfigMap').regex(/^[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?$/, {
    error: 'must be the name of a Secret or ConfigMap in the system namespace',
  }),
  key: z.string().min(1).default('values.yaml'),
  optional: z.boolean('must be true or false').default(false),
});

// RukPak read config as a map of strings, and passed over the keys that it did not know.
const configSchema = z
  .object({
    values: z.union([z.string(), z.record(z.string(), z.unknown())], 'must be YAML text or an object').nullish(),
    valuesFrom: z.array(referenceSchema, 'must be a list of {kind, name, key, optional}').nullish(),
  })
  .catchall(z.string("is not a setting of helm+v3: a chart's values go under spec.config.values"));

export async function resolveValues(
  config: Record<string, unknown> | undefined,
  references: References,
): Promise<HelmConfig> {
  const parsed = configSchema.safeParse(config ?? {});
  if (!parsed.success) {
    const problems = parsed.error.issues.map(
      ({ path, message }) => `spec.config.${z.core.toDotPath(path)}: ${message}`,
    );
    throw new InvalidInput(problems.join('; '));
  }
  const { values, valuesFrom, ...ignored } = parsed.data;
  const layers = await Promise.all((valuesFrom ?? []).map((reference) => readLayer(reference, references)));
  if (values) {
    const text = typeof values === 'string' ? values : toYaml(values);
    layers.push({ origin: 'spec.config.values', text, fromSecret: false });
  }
  return { layers: layers.filter((layer) => layer !== undefined), ignored: Object.keys(ignored).sort() };
}

async function readLayer(
  { kind, name, key, optional }: z.infer<typeof referenceSchema>,
  references: References,
): Promise<ValuesLayer | undefined> {
  const source = `${kind} ${references.namespace}/${name}`;
  const entries = kind === 'Secret' ? await references.secret(name) : await configMapEntries(name, references);
  const content = entries && Object.hasOwn(entries, key) ? entries[key] : undefined;
  if (content) return { origin: `key ${key} of ${source}`, text: decodeText(content), fromSecret: kind === 'Secret' };
  if (optional) return undefined;
  const problem = entries
    ? `has no key "${key}" (it has: ${Object.keys(entries).join(', ') || 'none'}): set the entry's key`
    : 'does not exist: create it';
  throw new InvalidInput(`spec.config.valuesFrom: ${source} ${problem}, or mark the entry optional`);
}

async function configMapEntries(name: string, references: References): Promise<Record<string, Buffer> | undefined> {
  const configMap = await references.configMap(name);
  if (!configMap) return undefined;
  const decode = (data: Record<string, string> = {}, encoding?: BufferEncoding): [string, Buffer][] =>
    Object.entries(data).map(([key, value]) => [key, Buffer.from(value, encoding)]);
  return Object.fromEntries([...decode(configMap.data), ...decode(configMap.binaryData, 'base64')]);
}
