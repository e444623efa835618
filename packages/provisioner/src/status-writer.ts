import { isDeepStrictEqual } from 'node:util';

import type { Bundle, BundleDeployment } from '@rukpak/api';
import { hasClass } from '@rukpak/core';
import { withTeamFlags } from '@rukpak/core/internal';
import { refOf, type KubeClient } from '@rukpak/kube';
import { withRulesToGrant } from '@rukpak/kube/internal';
import type { ConditionUpdates } from '@rukpak/lifecycle';
import type { Logger } from 'pino';

import { mergeConditions } from './conditions.js';

type Resource = Bundle | BundleDeployment;

// After this long we try again, in case the CRD has been upgraded.
const PRUNED_FOR_MS = 60_000;

const OBJECT_VERBS = ['get', 'create', 'patch', 'delete'];
// We watch a BundleDeployment's objects as ourselves, and a team's as its account.
const TEAM_OBJECT_VERBS = [...OBJECT_VERBS, 'list', 'watch'];

function withRemedies(message: string, { metadata: { namespace } }: Resource): string {
  return withRulesToGrant(withTeamFlags(message, namespace), namespace ? TEAM_OBJECT_VERBS : OBJECT_VERBS);
}

/** The only code that writes a status, and the third isolation layer. */
export class StatusWriter {
  readonly #id: string;
  readonly #client: KubeClient;
  readonly #log: Logger;
  readonly #onWritten: (resource: Resource) => void;
  /** Fields that an older CRD lacks, each with the time at which the server last dropped it. */
  readonly #pruned = new Map<string, number>();

  constructor(id: string, client: KubeClient, log: Logger, onWritten: (resource: Resource) => void) {
    this.#id = id;
    this.#client = client;
    this.#log = log;
    this.#onWritten = onWritten;
  }

  /** Replaces the fields and merges the conditions. Writes nothing if that changes nothing. */
  async write<T extends Resource>(
    resource: T,
    fields: NonNullable<T['status']>,
    updates: ConditionUpdates,
  ): Promise<T> {
    const { name, generation, resourceVersion } = resource.metadata;
    if (!hasClass(resource, this.#id)) {
      throw new Error(
        `${this.#id} may not write the status of ${resource.kind} ${name}, which belongs to ${resource.spec.provisionerClassName}`,
      );
    }
    const helpful = Object.entries(updates).map(([type, update]) => [
      type,
      update && { ...update, message: withRemedies(update.message, resource) },
    ]);
    const conditions = mergeConditions(
      resource.status?.conditions ?? [],
      Object.fromEntries(helpful) as ConditionUpdates,
      generation,
      new Date(),
    );
    const status = JSON.parse(JSON.stringify({ ...fields, conditions, observedGeneration: generation })) as object;
    const isStored = ([field]: [string, unknown]): boolean =>
      Date.now() - (this.#pruned.get(`${resource.kind} status.${field}`) ?? 0) > PRUNED_FOR_MS;
    if (isDeepStrictEqual(Object.fromEntries(Object.entries(status).filter(isStored)), resource.status))
      return resource;

    // The version proves that the class just checked is that of the object written, not of an earlier namesake.
    const patch = [
      { op: 'replace', path: '/metadata/resourceVersion', value: resourceVersion },
      { op: 'add', path: '/status', value: status },
    ];
    const options = { type: 'json', subresource: 'status', fieldManager: this.#id } as const;
    const written = await this.#client.patch<T>(refOf(resource), patch, options);
    this.#notePruned(status, written);
    this.#onWritten(written);
    return written;
  }

  #notePruned(sent: object, { kind, status = {} }: Resource): void {
    for (const field of Object.keys(sent)) {
      const key = `${kind} status.${field}`;
      const wasKnown = this.#pruned.delete(key);
      if (field in status) continue;
      this.#pruned.set(key, Date.now());
      if (!wasKnown)
        this.#log.warn({ field: key }, 'the CRD is older than this provisioner, and drops a field: apply deploy/base');
    }
  }
}
