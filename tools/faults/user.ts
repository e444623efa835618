import { setTimeout as delay } from 'node:timers/promises';

import { BUNDLE_DEPLOYMENT, isCurrentlyTrue, type BundleDeployment } from '@rukpak/api';
import { CONFIG_MAP, messageOf, type KubeObject } from '@rukpak/kube';
import { waitFor } from '@rukpak/local-cluster';

import { widget } from '../e2e/object-fixtures.js';
import type { Environment } from '../e2e/support/index.js';
import type { Expectation } from './discrepancies.js';
import type { Random } from './random.js';
import { deployRelease, type Release } from './releases.js';

const MEAN_PAUSE_MS = 1500;

type Classes = Pick<Release, 'format' | 'installer'>;

export const CLASSES: Classes[] = [
  { format: 'plain' },
  { format: 'registry' },
  { format: 'helm' },
  { format: 'kustomize' },
  { format: 'registry', installer: 'plain' },
];

/** Somebody who keeps changing one deployment, mostly without waiting for it. A deleted one returns in any class. */
export class User implements Expectation {
  readonly usersObjects: KubeObject[] = [];
  release?: Release;
  #versions = 0;

  constructor(
    readonly name: string,
    readonly env: Environment,
    readonly random: Random,
    readonly note: (action: string) => void,
  ) {}

  async work(first: Classes, until: AbortSignal): Promise<void> {
    await this.#deploy(first);
    for (await this.#pause(); !until.aborted; await this.#pause()) await this.#step();
    if (this.release?.broken) await this.#deploy(this.release);
  }

  async #step(): Promise<void> {
    const { release, random } = this;
    if (!release) {
      await this.#persist('waits for the uninstall', () => this.env.gone({ ...BUNDLE_DEPLOYMENT, name: this.name }));
      return this.#deploy(random.pick(CLASSES));
    }
    const actions = {
      upgrade: () => this.#deploy(release),
      breakUpgrade: () => this.#deploy(release, true),
      deleteDeployment: () => this.#deleteDeployment(),
      deleteObject: () => this.#deleteObject(),
      createResource: () => this.#createResource(),
    };
    return actions[
      random.weighted({ upgrade: 5, breakUpgrade: 1, deleteDeployment: 3, deleteObject: 1, createResource: 3 })
    ]();
  }

  async #deploy({ format, installer }: Classes, broken = false): Promise<void> {
    const [withoutCrd, large] = [this.random.fraction() < 0.15, this.random.fraction() < 0.05];
    const release = { name: this.name, format, installer, version: ++this.#versions, withoutCrd, large, broken };
    this.release = release;
    await this.#persist(`deploys ${JSON.stringify(release)}`, () => deployRelease(this.env, release));
  }

  async #deleteDeployment(): Promise<void> {
    this.release = undefined;
    const ref = { ...BUNDLE_DEPLOYMENT, name: this.name };
    await this.#persist('deletes the deployment', () => this.env.client.delete(ref));
  }

  async #deleteObject(): Promise<void> {
    const ref = { ...CONFIG_MAP, namespace: this.name, name: 'constant' };
    await this.#persist('deletes an installed object', () => this.env.client.delete(ref));
  }

  async #createResource(): Promise<void> {
    const { env, name, release, usersObjects } = this;
    if (!release || release.withoutCrd || release.broken) return;
    const resource = widget(name, `users-${usersObjects.length}`);
    // Any sooner, the CRD may be an earlier version's that was found empty and is about to be deleted.
    const created = await this.#persist('creates a custom resource', async () => {
      const deployment = await env.get<BundleDeployment>({ ...BUNDLE_DEPLOYMENT, name });
      if (!deployment || !isCurrentlyTrue(deployment, 'Installed'))
        throw new Error(`it is not installed: ${JSON.stringify(deployment?.status)}`);
      return env.client.apply(resource, { fieldManager: 'user' });
    });
    usersObjects.push(created);
  }

  /** Tries until the API server, which may be restarting, has taken the request. */
  async #persist<T>(action: string, attempt: () => Promise<T>): Promise<T> {
    this.note(`${this.name} ${action}`);
    let failure = '';
    const once = (): Promise<{ result: T } | undefined> =>
      attempt().then(
        (result) => ({ result }),
        (error: unknown) => void (failure = messageOf(error)),
      );
    return (await waitFor(`${this.name}, who ${action}`, once, { timeoutMs: 180_000, explain: () => failure })).result;
  }

  #pause(): Promise<void> {
    // Squared, so that many changes come while the last one is still under way.
    return delay(this.random.fraction() ** 2 * 3 * MEAN_PAUSE_MS);
  }
}
