import { BUNDLE, BUNDLE_DEPLOYMENT } from '@rukpak/api';
import { Informer, fieldAt, type KubeClient, type KubeObject } from '@rukpak/kube';
import { PROVISIONER_IDS, PROVISIONER_NAMES } from '@rukpak/local-cluster';

import type { Proxies } from './saboteur.js';

/** Watches for a provisioner that writes, or only tries to write, the status of another class. */
export class StatusWitness {
  readonly #informers: Informer<never>[];
  /** A name may return in another class, but a resourceVersion belongs to one object. */
  readonly #classByVersion = new Map<unknown, unknown>();
  readonly #written = new Set<string>();

  constructor(client: KubeClient) {
    const project = (object: KubeObject): undefined => void this.#see(object);
    this.#informers = [BUNDLE, BUNDLE_DEPLOYMENT].map((kind) => new Informer<never>(client, { kind, project }));
  }

  async start(): Promise<void> {
    await Promise.all(this.#informers.map((informer) => informer.start()));
  }

  stop(): void {
    for (const informer of this.#informers) informer.stop();
  }

  trespasses(proxies: Proxies): string[] {
    // The admission policy would refuse these, and so hide them from the watch.
    const attempts = PROVISIONER_NAMES.flatMap((name) =>
      proxies[name].requests
        .filter(({ isWrite, path }) => isWrite && /^\/apis\/core\.rukpak\.io\/.*\/status$/.test(path))
        .flatMap(({ path, body }) => {
          const version = fieldAt(JSON.parse(body), 0, 'value');
          if (typeof version !== 'string') return `${name} wrote ${path} without a resourceVersion`;
          const owner = this.#classByVersion.get(version) ?? PROVISIONER_IDS[name];
          return owner === PROVISIONER_IDS[name] ? [] : `${name} tried to write ${path}`;
        }),
    );
    return [...this.#written, ...attempts];
  }

  #see(object: KubeObject): void {
    const { name, resourceVersion, managedFields = [] } = object.metadata;
    const owner = fieldAt(object, 'spec', 'provisionerClassName');
    this.#classByVersion.set(resourceVersion, owner);
    for (const { manager, subresource } of managedFields) {
      if (subresource === 'status' && manager !== owner)
        this.#written.add(`${manager} wrote the status of ${object.kind} ${name}`);
    }
  }
}
