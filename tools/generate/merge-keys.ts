import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { fieldAt, parseYaml, type KubeClient } from '@rukpak/kube';
import { outputOf } from '@rukpak/local-cluster';

export const MERGE_KEYS_FILE = new URL('../../packages/revisions/src/patches/merge-keys.json', import.meta.url);

interface Schema {
  $ref?: string;
  items?: Schema;
  properties?: Record<string, Schema>;
  'x-kubernetes-group-version-kind'?: { group: string; version: string; kind: string }[];
  'x-kubernetes-patch-strategy'?: string;
  'x-kubernetes-patch-merge-key'?: string;
  'x-kubernetes-list-map-keys'?: string[];
}

/** One field on the way from an object to a list. */
interface Step {
  owner: string;
  field: string;
  keys?: string[];
}

interface Route {
  apiVersion: string;
  kind: string;
  steps: Step[];
}

type Table = Record<string, Record<string, { keys?: string[]; type?: string }>>;

/**
 * The lists that kustomize merges, and their keys. The API server's OpenAPI gives the candidates. kustomize has an older
 * schema built in, and replaces the lists that it does not know, so each candidate is tried on it.
 */
export async function deriveMergeKeys(client: KubeClient, kustomize: string): Promise<Table> {
  const openApi = await client.request({ method: 'GET', path: '/openapi/v2' });
  const routes = routesIn(fieldAt(openApi, 'definitions') as Record<string, Schema>);
  const table: Table = {};
  for (const { steps } of await mergedBy(kustomize, routes)) {
    for (const [index, { owner, field, keys }] of steps.entries()) {
      const fields = (table[owner] ??= {});
      fields[field] = { keys, type: steps[index + 1]?.owner ?? fields[field]?.type };
    }
  }
  return JSON.parse(JSON.stringify(table)) as Table;
}

function routesIn(definitions: Record<string, Schema>): Route[] {
  function* walk(definition: string, owner: string, above: Step[]): Generator<Step[]> {
    if (above.some((step) => step.owner === owner)) return;
    for (const [field, schema] of Object.entries(definitions[definition]?.properties ?? {})) {
      const merges = schema.items && schema['x-kubernetes-patch-strategy']?.split(',').includes('merge');
      // No status is ever applied, and nothing merges within a list that is replaced.
      if ((above.length === 0 && field === 'status') || (schema.items && !merges)) continue;
      const key = schema['x-kubernetes-patch-merge-key'];
      const keys = merges ? (schema['x-kubernetes-list-map-keys'] ?? (key ? [key] : [])) : undefined;
      const steps = [...above, { owner, field, keys }];
      if (merges) yield steps;
      const next = (schema.items ?? schema).$ref?.replace('#/definitions/', '');
      if (next) yield* walk(next, next.split('.').slice(-3).join('.'), steps);
    }
  }

  return Object.entries(definitions).flatMap(([definition, schema]) => {
    const isObject = schema.properties?.metadata?.$ref?.endsWith('.ObjectMeta');
    return (isObject ? (schema['x-kubernetes-group-version-kind'] ?? []) : []).flatMap(({ group, version, kind }) => {
      const apiVersion = group ? `${group}/${version}` : version;
      return [...walk(definition, `${apiVersion} ${kind}`, [])].map((steps) => ({ apiVersion, kind, steps }));
    });
  });
}

/** An object and its patch each have one entry in the list. If it merges, the result has two. */
async function mergedBy(kustomize: string, routes: Route[]): Promise<Route[]> {
  const stream = (value: string): string =>
    routes.map((route, index) => `---\n${JSON.stringify(probe(route, `probe-${index}`, value))}\n`).join('');
  const directory = await mkdtemp(join(tmpdir(), 'merge-keys-'));
  try {
    await writeFile(join(directory, 'objects.yaml'), stream('old'));
    await writeFile(join(directory, 'patches.yaml'), stream('new'));
    await writeFile(
      join(directory, 'kustomization.yaml'),
      'resources: [objects.yaml]\npatches: [{path: patches.yaml}]',
    );
    const built = parseYaml('kustomize build', await outputOf(kustomize, ['build', directory]));
    const byName = new Map(built.map((object) => [fieldAt(object, 'metadata', 'name'), object]));
    return routes.filter(({ steps }, index) => {
      const path = steps.flatMap(({ field, keys }) => (keys ? [field, 0] : [field])).slice(0, -1);
      return fieldAt(byName.get(`probe-${index}`), ...path, 1) !== undefined;
    });
  } finally {
    await rm(directory, { recursive: true });
  }
}

function probe({ apiVersion, kind, steps }: Route, name: string, value: string): object {
  const body = steps.reduceRight<Record<string, unknown>>((inner, { field, keys }, index) => {
    if (!keys) return { [field]: inner };
    const identity = Object.fromEntries(keys.map((key) => [key, index === steps.length - 1 ? value : 'same']));
    return { [field]: [keys.length > 0 ? { ...identity, ...inner } : value] };
  }, {});
  return { apiVersion, kind, ...body, metadata: { ...(body.metadata as object), name } };
}
