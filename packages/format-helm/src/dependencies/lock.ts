import { createHash } from 'node:crypto';

import { InvalidInput, type Files } from '@rukpak/core';
import { canonicalJson, omitEmpty, type GoValue } from '@rukpak/core/internal';
import { isRecord } from '@rukpak/kube';
import * as z from 'zod';

import { dependencySchema, readSettings, type Dependency } from '../chart/metadata.js';

const lockSchema = z.object({
  dependencies: z.array(dependencySchema, 'must be a list').nullish(),
  digest: z.string('must be text').nullish(),
});

export interface Lock {
  file: string;
  dependencies: Dependency[];
  digest: string;
}

/** The file that lists a chart's dependencies. */
export function declaringFile(chart: Files): string {
  return chart.has('requirements.yaml') ? 'requirements.yaml' : 'Chart.yaml';
}

export function readLock(chart: Files): Lock | undefined {
  const file = chart.has('requirements.lock') ? 'requirements.lock' : 'Chart.lock';
  const lock = readSettings(chart, '', file, lockSchema);
  return lock && { file, dependencies: lock.dependencies ?? [], digest: lock.digest ?? '' };
}

/** Throws unless the lock was made for these dependencies. The second digest is the one that Helm 2 wrote. */
export function requireFresh(lock: Lock, declared: Dependency[], declaredIn: string): void {
  const wanted = declared.map(asGoStruct);
  const digests = [digestOf([wanted, lock.dependencies.map(asGoStruct)]), digestOf({ dependencies: wanted })];
  if (digests.includes(lock.digest)) return;
  throw new InvalidInput(
    `${lock.file} is out of date, as the dependencies in ${declaredIn} have changed since it was written: ` +
      `run "helm dependency update" in the chart's directory, and commit ${lock.file}`,
  );
}

function digestOf(value: GoValue): string {
  return `sha256:${createHash('sha256').update(canonicalJson(value).trimEnd()).digest('hex')}`;
}

/** The fields in the order of Helm's own type. */
function asGoStruct(dependency: Dependency): GoValue {
  const { name, version, repository, condition, tags, enabled, 'import-values': imports, alias } = dependency;
  return {
    name: printable(name),
    version: omitEmpty(printable(version)),
    repository: printable(repository),
    condition: omitEmpty(printable(condition)),
    tags: omitEmpty(tags?.map(printable)),
    enabled: omitEmpty(enabled === true),
    'import-values': omitEmpty(Array.isArray(imports) ? imports.map(asImport) : undefined),
    alias: omitEmpty(alias),
  };
}

/** Either the name of an export, or `child` and `parent`. */
function asImport(entry: unknown): GoValue {
  return isRecord(entry) ? new Map(Object.entries(entry).map(([key, path]) => [key, String(path)])) : String(entry);
}

/** Helm cleans these texts as it loads them, and hashes the result. */
function printable(text: string | null | undefined): string {
  return (text ?? '').replace(/\p{White_Space}/gu, ' ').replace(/\p{C}/gu, '');
}
