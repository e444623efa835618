import { isDeepStrictEqual } from 'node:util';

import type { Bundle, BundleDeployment } from '@rukpak/api';
import { hasClass } from '@rukpak/core';
import { refOf, type KubeClient } from '@rukpak/kube';

import { mergeConditions, type Verdicts } from './conditions.js';

type Resource = Bundle | BundleDeployment;

/** The only code that writes a status, and the third isolation layer. */
export class StatusWriter {
  readonly #id: string;
  readonly #client: KubeClient;
  readonly #onWritten: (resource: Resource) => void;

  constructor(id: string, client: KubeClient, onWritten: (resource: Resource) => void) {
    this.#id = id;
    this.#client = client;
    this.#onWritten = onWritten;
  }

  /** Replaces the fields and merges the conditions. Writes nothing if that changes nothing. */
  async write<T extends Resource>(resource: T, fields: NonNullable<T['status']>, verdicts: Verdicts): Promise<T> {
    const { name, generation, resourceVersion } = resource.metadata;
    if (!hasClass(resource, this.#id)) {
      throw new Error(
        `${this.#id} may not write the status of ${resource.kind} ${name}, which belongs to ${resource.spec.provisionerClassName}`,
      );
    }
    const conditions = mergeConditions(resource.status?.conditions ?? [], verdicts, generation, new Date());
    const status: unknown = JSON.parse(JSON.stringify({ ...fields, conditions, observedGeneration: generation }));
    if (isDeepStrictEqual(status, resource.status)) return resource;

    // The version proves that the class just checked is that of the object written, not of an earlier namesake.
    const patch = [
      { op: 'replace', path: '/metadata/resourceVersion', value: resourceVersion },
      { op: 'add', path: '/status', value: status },
    ];
    const options = { type: 'json', subresource: 'status', fieldManager: this.#id } as const;
    const written = await this.#client.patch<T>(refOf(resource), patch, options);
    this.#onWritten(written);
    return written;
  }
}
