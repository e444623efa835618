import { groupKindOf, hasStatus, refOf, type KubeClient, type KubeObject, type ObjectRef } from '@rukpak/kube';

import { isBuiltIn } from './served-kinds.js';

const CLAIM = { apiVersion: 'v1', kind: 'PersistentVolumeClaim' };
const MAX_OWNER_DEPTH = 4;

interface OwnedClaim {
  ref: ObjectRef;
  /** The UIDs of its owners, and of theirs. */
  owners: string[];
}

/** Finds the claims that the garbage collector would delete along with an object. It lists each namespace once. */
export class OwnedClaims {
  readonly #client: KubeClient;
  readonly #byNamespace = new Map<string | undefined, Promise<OwnedClaim[]>>();

  constructor(client: KubeClient) {
    this.#client = client;
  }

  async of(live: KubeObject): Promise<ObjectRef[]> {
    if (isBuiltIn(live) && groupKindOf(live) !== 'StatefulSet.apps') return [];
    const { namespace, uid = '' } = live.metadata;
    const claims = this.#byNamespace.get(namespace) ?? this.#list(namespace);
    this.#byNamespace.set(namespace, claims);
    return (await claims).filter(({ owners }) => owners.includes(uid)).map(({ ref }) => ref);
  }

  async #list(namespace: string | undefined): Promise<OwnedClaim[]> {
    const claims = await this.#client.list(CLAIM, { namespace, metadataOnly: true }).catch(unlessForbidden);
    return Promise.all(
      (claims ?? []).map(async (claim) => ({
        ref: refOf({ ...claim, ...CLAIM }),
        owners: await this.#ownersOf(claim, claim.metadata.namespace, MAX_OWNER_DEPTH),
      })),
    );
  }

  async #ownersOf({ metadata }: KubeObject, namespace: string | undefined, depth: number): Promise<string[]> {
    const { kinds } = await this.#client.discovery.served();
    // A Pod's own claim is scratch space.
    const references = (metadata.ownerReferences ?? []).filter(({ kind }) => kind !== 'Pod');
    const further = references.map(async (reference) => {
      const resource = kinds.get(groupKindOf(reference))?.[0];
      if (!resource || depth === 1) return [];
      const ref = { ...resource, name: reference.name, namespace: resource.namespaced ? namespace : undefined };
      const owner = await this.#client.get(ref, { metadataOnly: true }).catch(() => undefined);
      return owner ? this.#ownersOf(owner, namespace, depth - 1) : [];
    });
    return [...references.map(({ uid }) => uid), ...(await Promise.all(further)).flat()];
  }
}

function unlessForbidden(error: unknown): undefined {
  if (!hasStatus(error, 403)) throw error;
  return undefined;
}
