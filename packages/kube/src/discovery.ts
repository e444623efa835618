import { NoSuchKindError } from './errors.js';
import { groupKindOf, groupOf, refOf, type Kind, type KubeObject, type ObjectRef } from './objects.js';
import type { Transport } from './transport.js';

const AGGREGATED = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';
const MAX_AGE_MS = 5 * 60_000;

export interface Resource extends Kind {
  plural: string;
  namespaced: boolean;
  verbs: string[];
}

export interface Served {
  /** By `Kind.group`, the preferred version first. */
  kinds: Map<string, Resource[]>;
  /** Group versions whose server does not answer. Nothing is known of their kinds. */
  unavailable: string[];
}

interface DiscoveryList {
  items?: {
    metadata?: { name?: string };
    versions?: {
      version: string;
      freshness?: string;
      resources?: { resource: string; responseKind?: { kind: string }; scope: string; verbs?: string[] }[];
    }[];
  }[];
}

/** Which kinds the cluster serves. Aggregated discovery takes two requests, and no broken group can fail them. */
export class Discovery {
  readonly #transport: Transport;
  #served?: Served;
  #fetchedAt = 0;
  #running?: Promise<Served>;
  #queued?: Promise<Served>;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  async served(): Promise<Served> {
    if (this.#served && Date.now() - this.#fetchedAt < MAX_AGE_MS) return this.#served;
    return this.#running ?? this.refresh();
  }

  /** Resolves with an answer that was requested after this call. Concurrent callers share it. */
  refresh(): Promise<Served> {
    if (!this.#running) {
      this.#running = this.#fetch().finally(() => (this.#running = undefined));
      return this.#running;
    }
    const next = (): Promise<Served> => {
      this.#queued = undefined;
      return this.#running ?? this.refresh();
    };
    return (this.#queued ??= this.#running.then(next, next));
  }

  /** Asks the server again before it gives up on a kind. */
  async resolve(kind: Kind): Promise<Resource> {
    return findResource(await this.served(), kind) ?? requireResource(await this.refresh(), kind);
  }

  async #fetch(): Promise<Served> {
    const lists = await Promise.all(
      ['/api', '/apis'].map((path) => this.#transport.json({ method: 'GET', path, headers: { accept: AGGREGATED } })),
    );
    const served: Served = { kinds: new Map(), unavailable: [] };
    for (const { metadata, versions = [] } of (lists as DiscoveryList[]).flatMap((list) => list.items ?? [])) {
      for (const { version, freshness, resources = [] } of versions) {
        const apiVersion = metadata?.name ? `${metadata.name}/${version}` : version;
        if (freshness === 'Stale') served.unavailable.push(apiVersion);
        for (const { resource: plural, responseKind, scope, verbs = [] } of resources) {
          if (!responseKind?.kind) continue;
          const resource = { apiVersion, kind: responseKind.kind, plural, namespaced: scope === 'Namespaced', verbs };
          served.kinds.set(groupKindOf(resource), [...(served.kinds.get(groupKindOf(resource)) ?? []), resource]);
        }
      }
    }
    this.#served = served;
    this.#fetchedAt = Date.now();
    return served;
  }
}

export function findResource(served: Served, kind: Kind): Resource | undefined {
  return served.kinds.get(groupKindOf(kind))?.find(({ apiVersion }) => apiVersion === kind.apiVersion);
}

export function requireResource(served: Served, kind: Kind): Resource {
  const resource = findResource(served, kind);
  if (resource) return resource;
  const broken = served.unavailable.find((apiVersion) => groupOf(apiVersion) === groupOf(kind.apiVersion));
  if (broken) throw new Error(`the API ${broken} does not answer: check its APIService`);
  throw noSuchKind(served, kind);
}

export function noSuchKind(served: Served, kind: Kind): NoSuchKindError {
  const versions = (served.kinds.get(groupKindOf(kind)) ?? []).map(({ apiVersion }) => apiVersion);
  const others = versions.filter((apiVersion) => apiVersion !== kind.apiVersion);
  return new NoSuchKindError(kind, others);
}

/** Where an old manifest's object is, under a version that is served today. A kind that is not served has no objects. */
export function locate(served: Served, { kind, apiVersion, metadata }: KubeObject, fallback: string): ObjectRef[] {
  const resource = served.kinds.get(groupKindOf({ apiVersion, kind }))?.[0];
  if (!resource || !metadata.name) return [];
  const namespace = resource.namespaced ? metadata.namespace || fallback : undefined;
  return [refOf({ apiVersion: resource.apiVersion, kind, metadata: { name: metadata.name, namespace } })];
}
