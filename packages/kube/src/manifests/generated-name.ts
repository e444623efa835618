import { createHash } from 'node:crypto';

import { stringifyJson } from '../json.js';
import { fieldAt, isRecord, type KubeObject } from '../objects.js';

const STAND_IN = /-generated-[0-9a-f]{8}$/;

/**
 * An Argo CD hook may have only a `generateName`, but everything here knows an object by its name. So it gets a
 * stand-in, which the build of a revision replaces. Any other value is returned as it is.
 */
export function withStandInName(value: unknown): unknown {
  const metadata = fieldAt(value, 'metadata');
  if (!isRecord(value) || !isRecord(metadata) || metadata.name) return value;
  const { generateName, annotations } = metadata;
  if (typeof generateName !== 'string' || !generateName || !fieldAt(annotations, 'argocd.argoproj.io/hook'))
    return value;
  // Two hooks may have the same prefix.
  const digest = createHash('sha256').update(stringifyJson(value)).digest('hex').slice(0, 8);
  return { ...value, metadata: { ...metadata, name: `${generateName.replace(/[-.]+$/, '')}-generated-${digest}` } };
}

export function hasStandInName({ metadata }: KubeObject): boolean {
  return Boolean(metadata.generateName) && STAND_IN.test(metadata.name);
}
