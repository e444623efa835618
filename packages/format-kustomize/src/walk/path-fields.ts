import { isRecord } from '@rukpak/kube';

/** What kustomize does with the text of a field. */
export type Use =
  /** Reads a file of objects, or builds a directory. */
  | 'resource'
  /** Applies a directory's Component. */
  | 'component'
  /** Runs the generators or transformers that the text itself, a file or a directory configures. */
  | 'plugin'
  /** Applies the text itself as a patch, or else the file that it names. */
  | 'patchOrFile'
  /** Reads a file of YAML or JSON that names no further files. */
  | 'yaml'
  /** Reads a file of `KEY=value` lines. */
  | 'env'
  /** Copies a file's bytes into a ConfigMap or Secret. The text may be `key=path`. */
  | 'data';

/** By the field's path, in which `[]` stands for every entry of a list. */
export type PathFields = Readonly<Record<string, Use>>;

const generatorFields = (prefix: string): PathFields => ({
  [`${prefix}files[]`]: 'data',
  [`${prefix}envs[]`]: 'env',
  [`${prefix}env`]: 'env',
});

/** Every field of a kustomization through which kustomize 5 reads something. */
export const KUSTOMIZATION_FIELDS: PathFields = {
  'resources[]': 'resource',
  'bases[]': 'resource',
  'components[]': 'component',
  'generators[]': 'plugin',
  'transformers[]': 'plugin',
  'validators[]': 'plugin',
  'patches[].path': 'yaml',
  'patchesJson6902[].path': 'yaml',
  'patchesStrategicMerge[]': 'patchOrFile',
  'replacements[].path': 'yaml',
  'configurations[]': 'yaml',
  'crds[]': 'yaml',
  'openapi.path': 'yaml',
  ...generatorFields('configMapGenerator[].'),
  ...generatorFields('secretGenerator[].'),
};

/** The generators and transformers that are part of kustomize and run no other program, each with its such fields. */
export const BUILTIN_FIELDS: ReadonlyMap<string, PathFields> = new Map<string, PathFields>([
  ['AnnotationsTransformer', {}],
  ['ConfigMapGenerator', generatorFields('')],
  ['HashTransformer', {}],
  ['IAMPolicyGenerator', {}],
  ['ImageTagTransformer', {}],
  ['LabelTransformer', {}],
  ['NamespaceTransformer', {}],
  ['PatchJson6902Transformer', { path: 'yaml' }],
  ['PatchStrategicMergeTransformer', { 'paths[]': 'patchOrFile' }],
  ['PatchTransformer', { path: 'yaml' }],
  ['PrefixSuffixTransformer', {}],
  ['PrefixTransformer', {}],
  ['ReplacementTransformer', { 'replacements[].path': 'yaml' }],
  ['ReplicaCountTransformer', {}],
  ['SecretGenerator', generatorFields('')],
  ['SuffixTransformer', {}],
  ['ValueAddTransformer', { targetFilePath: 'yaml' }],
]);

/** One value in a document. */
export interface Slot {
  /** Such as `patches[2].path`. */
  field: string;
  value: unknown;
  replace(value: unknown): void;
}

export interface PathSlot extends Slot {
  use: Use;
  value: string;
}

export function pathSlots(document: unknown, fields: PathFields): PathSlot[] {
  return Object.entries(fields).flatMap(([pattern, use]) =>
    // kustomize refuses a mapping or a list here, but may take a number for a file's name.
    slotsAt(document, pattern).flatMap((slot) =>
      typeof slot.value === 'object' || slot.value === '' ? [] : { ...slot, use, value: String(slot.value) },
    ),
  );
}

export function slotsAt(document: unknown, pattern: string): Slot[] {
  const root: Slot = { field: '', value: document, replace: () => undefined };
  return pattern
    .split(/\.|(?=\[)/)
    .reduce((slots, step) => slots.flatMap((slot) => (step === '[]' ? entriesOf(slot) : fieldsOf(slot, step))), [root]);
}

/** Go matches a key to a field in any case, and by Unicode's folding: `Resources` and `reſources` both count. */
export function foldKey(key: string): string {
  return key.toUpperCase().toLowerCase();
}

function entriesOf({ field, value: list }: Slot): Slot[] {
  if (!Array.isArray(list)) return [];
  return list.map((value: unknown, index) => ({
    field: `${field}[${index}]`,
    value,
    replace: (next) => void (list[index] = next),
  }));
}

function fieldsOf({ field, value: mapping }: Slot, name: string): Slot[] {
  if (!isRecord(mapping)) return [];
  return Object.keys(mapping)
    .filter((key) => foldKey(key) === foldKey(name))
    .map((key) => ({
      field: field ? `${field}.${key}` : key,
      value: mapping[key],
      replace: (next) => void (mapping[key] = next),
    }));
}
