import type { KubeClient } from './client.js';
import { hasStatus } from './errors.js';
import { isRecord, type KubeObject } from './objects.js';

const MAX_AGE_MS = 5 * 60_000;

/** What a value may hold. With neither member, it may hold anything. */
interface Shape {
  fields?: Map<string, Shape>;
  /** Of each item of a list, or each value of a map. */
  each?: Shape;
}

interface Schema {
  $ref?: string;
  allOf?: Schema[];
  properties?: Record<string, Schema>;
  items?: Schema;
  additionalProperties?: Schema | boolean;
  'x-kubernetes-preserve-unknown-fields'?: boolean;
  'x-kubernetes-group-version-kind'?: { kind: string }[];
}

type ShapesByKind = Map<string, Shape>;

const ANYTHING: Shape = {};
/** By cluster and API version. The documents are mostly descriptions, and only the names in them are kept. */
const cache = new WeakMap<object, Map<string, { shapes: Promise<ShapesByKind>; expires: number }>>();

/**
 * A copy without the fields that the cluster's OpenAPI does not list, and their paths. An object whose schema is not
 * published, or may not be read, stays whole.
 */
export async function dropUnknownFields(
  client: KubeClient,
  object: KubeObject,
): Promise<{ object: KubeObject; dropped: string[] }> {
  const shape = (await shapesOf(client, object.apiVersion)).get(object.kind) ?? ANYTHING;
  const dropped: string[] = [];
  const known = keepKnown(object, shape, '', dropped) as KubeObject;
  return { object: dropped.length > 0 ? known : object, dropped };
}

function keepKnown(value: unknown, { fields, each }: Shape, path: string, dropped: string[]): unknown {
  if (Array.isArray(value) && each) {
    return value.map((item, index) => keepKnown(item, each, `${path}[${index}]`, dropped));
  }
  if (!isRecord(value) || !(fields ?? each)) return value;
  const entries = Object.entries(value).flatMap(([name, member]) => {
    const shape = fields?.get(name) ?? each;
    const memberPath = path ? `${path}.${name}` : name;
    if (!shape) dropped.push(memberPath);
    return shape ? [[name, keepKnown(member, shape, memberPath, dropped)]] : [];
  });
  return Object.fromEntries(entries);
}

function shapesOf(client: KubeClient, apiVersion: string): Promise<ShapesByKind> {
  const known = cache.get(client.transport) ?? new Map<string, never>();
  cache.set(client.transport, known);
  const cached = known.get(apiVersion);
  if (cached && Date.now() < cached.expires) return cached.shapes;

  const path = `/openapi/v3/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`;
  const shapes = client.request({ method: 'GET', path }).then(readShapes, (error: unknown): ShapesByKind => {
    known.delete(apiVersion);
    if (hasStatus(error, 403, 404)) return new Map();
    throw error;
  });
  known.set(apiVersion, { shapes, expires: Date.now() + MAX_AGE_MS });
  return shapes;
}

function readShapes(document: unknown): ShapesByKind {
  const schemas = Object.entries((document as { components?: { schemas?: object } }).components?.schemas ?? {});
  // Made before they are filled, because schemas refer to each other in circles.
  const named = new Map(schemas.map(([name]): [string, Shape] => [`#/components/schemas/${name}`, {}]));

  const shapeOf = (schema: Schema): Shape => {
    const { $ref = schema.allOf?.[0]?.$ref, properties, items, additionalProperties } = schema;
    if ($ref) return named.get($ref) ?? ANYTHING;
    if (schema['x-kubernetes-preserve-unknown-fields'] || additionalProperties === true) return ANYTHING;
    const each = items ?? additionalProperties;
    if (each) return { each: shapeOf(each) };
    if (!properties) return ANYTHING;
    return { fields: new Map(Object.entries(properties).map(([name, field]) => [name, shapeOf(field)])) };
  };

  const byKind: ShapesByKind = new Map();
  for (const [name, schema] of schemas as [string, Schema][]) {
    const shape = Object.assign(named.get(`#/components/schemas/${name}`) ?? {}, shapeOf(schema));
    for (const { kind } of schema['x-kubernetes-group-version-kind'] ?? []) byKind.set(kind, shape);
  }
  return byKind;
}
