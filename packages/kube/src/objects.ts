export interface Kind {
  apiVersion: string;
  kind: string;
}

export interface ObjectRef extends Kind {
  name: string;
  namespace?: string;
}

export interface OwnerReference extends Kind {
  name: string;
  uid: string;
  controller?: boolean;
  blockOwnerDeletion?: boolean;
}

export interface FieldSet {
  [member: string]: FieldSet;
}

export interface ManagedFields {
  manager?: string;
  operation?: string;
  apiVersion?: string;
  subresource?: string;
  time?: string;
  fieldsType?: string;
  fieldsV1?: FieldSet;
}

export interface ObjectMeta {
  name: string;
  generateName?: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
  managedFields?: ManagedFields[];
}

/** Plain JSON, except that an integer beyond 2^53 is a bigint: see `stringifyJson`. */
export interface KubeObject extends Kind {
  metadata: ObjectMeta;
  [field: string]: unknown;
}

export interface Secret extends KubeObject {
  type?: string;
  data?: Record<string, string>;
}

export interface ConfigMap extends KubeObject {
  immutable?: boolean;
  data?: Record<string, string>;
  binaryData?: Record<string, string>;
}

export const SECRET: Kind = { apiVersion: 'v1', kind: 'Secret' };
export const CONFIG_MAP: Kind = { apiVersion: 'v1', kind: 'ConfigMap' };
export const NAMESPACE: Kind = { apiVersion: 'v1', kind: 'Namespace' };
export const CRD: Kind = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' };

export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(apiVersion.indexOf('/'), 0));
}

/** `Deployment.apps`, or `Secret` in the core group. */
export function groupKindOf({ apiVersion, kind }: Kind): string {
  const group = groupOf(apiVersion);
  return group ? `${kind}.${group}` : kind;
}

/** Compares group and kind, not version. */
export function isKind(object: Kind, kind: Kind): boolean {
  return object.kind === kind.kind && groupOf(object.apiVersion) === groupOf(kind.apiVersion);
}

export function refOf({ apiVersion, kind, metadata: { name, namespace } }: KubeObject): ObjectRef {
  return namespace ? { apiVersion, kind, namespace, name } : { apiVersion, kind, name };
}

/** An object's identity. It leaves out the version, which only selects a view of the same object. */
export function keyOf(ref: ObjectRef): string {
  return `${groupKindOf(ref)}/${ref.namespace ?? ''}/${ref.name}`;
}

/** `ConfigMap shop/settings`, for messages. */
export function describeRef({ kind, namespace, name }: ObjectRef): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The value at a path, or undefined where the path ends early. */
export function fieldAt(value: unknown, ...path: (string | number)[]): unknown {
  let current = value;
  for (const step of path) {
    if (typeof current !== 'object' || current === null || !Object.hasOwn(current, step)) return undefined;
    current = (current as Record<string | number, unknown>)[step];
  }
  return current;
}

/** The objects in the list at a path; none if there is no list. */
export function recordsAt(value: unknown, ...path: (string | number)[]): Record<string, unknown>[] {
  const list = fieldAt(value, ...path);
  return Array.isArray(list) ? list.filter(isRecord) : [];
}
