import type { KubeObject } from '@rukpak/kube';

import table from './merge-keys.json' with { type: 'json' };

/** What is known of a field that is, or leads to, a list that merges. */
export interface FieldRule {
  /** Set for a list that merges: what identifies an entry. It is empty for a list of plain values. */
  keys?: string[];
  /** The type of the field, or of its entries. */
  type?: string;
}

/** By type, then by field. An object's own type is named like `apps/v1 Deployment`. */
type MergeKeyTable = Record<string, Record<string, FieldRule>>;

// Written by `npm run generate:merge-keys`.
const TYPES: MergeKeyTable = table;

export function ruleOfObject({ apiVersion, kind }: KubeObject): FieldRule {
  return { type: `${apiVersion} ${kind}` };
}

export function ruleOfField({ type = '' }: FieldRule, field: string): FieldRule {
  const fields = TYPES[type];
  return (fields && Object.hasOwn(fields, field) && fields[field]) || {};
}
