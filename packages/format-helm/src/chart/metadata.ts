import { InvalidInput, type Files } from '@rukpak/core';
import * as z from 'zod';

import { parseMapping, type Mapping } from '../yaml.js';

// Helm reads an unquoted number where it expects text, and takes versions that are only loosely SemVer.
const text = (error: string): z.ZodType<string> => z.union([z.string(), z.number()], error).transform(String);
const LOOSE_VERSION = /^v?\d+(\.\d+){0,2}(-[-.0-9A-Za-z]+)?(\+[-.0-9A-Za-z]+)?$/;

export const dependencySchema = z.object(
  {
    name: text('is required'),
    version: text('must be a version range').nullish(),
    repository: text('must be a URL').nullish(),
    enabled: z.unknown().optional(),
    'import-values': z.unknown().optional(),
    alias: z
      .string()
      .regex(/^[-\w]*$/, 'may hold only letters, digits, "-" and "_"')
      .nullish(),
    condition: z.string('must be a path into the values, such as redis.enabled').nullish(),
    tags: z.array(text('must be a name'), 'must be a list').nullish(),
  },
  'must be a mapping with a name',
);

const requirementsSchema = z.object({ dependencies: z.array(dependencySchema, 'must be a list').nullish() });

const metadataSchema = requirementsSchema.extend({
  apiVersion: z.enum(['v1', 'v2', ''], 'must be v2, or v1 for an old chart').nullish(),
  name: text('is required').refine((name) => /^[^/\\]+$/.test(name), 'must be a name, not empty and not a path'),
  version: text('is required').refine((version) => LOOSE_VERSION.test(version), 'must be a version such as 1.2.3'),
  type: z.enum(['application', 'library', ''], 'must be application or library').nullish(),
});

export type Dependency = z.infer<typeof dependencySchema>;

export interface ChartMetadata {
  name: string;
  version: string;
  library: boolean;
  dependencies: Dependency[];
}

/** `files` are relative to the chart. `prefix` is where that is in the top chart, such as `charts/redis/`. */
export function readMetadata(files: Files, prefix: string): ChartMetadata {
  const metadata = readSettings(files, prefix, 'Chart.yaml', metadataSchema);
  if (!metadata) {
    throw new InvalidInput(
      `Chart.yaml file is missing from ${prefix}: everything in charts/ must be a chart, unless its name starts with "_" or "."`,
    );
  }
  const dependencies =
    readSettings(files, prefix, 'requirements.yaml', requirementsSchema)?.dependencies ?? metadata.dependencies ?? [];
  return { name: metadata.name, version: metadata.version, library: metadata.type === 'library', dependencies };
}

// The fetch, the unpack and the render each load the chart, from the same buffers.
const parsedSettings = new WeakMap<Buffer, Mapping>();

/** Undefined if the chart has no such file. */
export function readSettings<T>(files: Files, prefix: string, file: string, schema: z.ZodType<T>): T | undefined {
  const content = files.get(file);
  if (!content) return undefined;
  const settings = parsedSettings.get(content) ?? parseMapping(prefix + file, content);
  parsedSettings.set(content, settings);
  const parsed = schema.safeParse(settings);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => `${z.core.toDotPath(path)} ${message}`);
  throw new InvalidInput(`${prefix}${file}: ${problems.join('; ')}`);
}
