import { NAMESPACED_DEPLOYMENT, type BundleDeployment } from '@rukpak/api';
import type { Informer } from '@rukpak/kube';

import { deploymentWatchOptions, optionalInformer } from '../resource-watch.js';
import type { Runtime } from '../runtime.js';
import { SealKey } from './seal-key.js';
import { Team } from './team.js';

/** Watches the NamespacedBundleDeployments of our class, and gives each namespace workers of its own. */
export class Teams {
  readonly deployments: Informer<BundleDeployment>;
  readonly sync: () => Promise<void>;
  readonly #platform: Runtime;
  readonly #key: SealKey;
  readonly #teams = new Map<string, Team>();
  #working = false;

  constructor(platform: Runtime) {
    this.#platform = platform;
    this.#key = new SealKey(platform);
    const { informer, sync } = optionalInformer<BundleDeployment>(platform, {
      ...deploymentWatchOptions(platform, NAMESPACED_DEPLOYMENT),
      onChange: (key, current, previous) => {
        const [namespace = '', name = ''] = key.split('/');
        this.#teamOf(namespace).notice(name, current, previous);
      },
    });
    this.deployments = informer;
    this.sync = sync;
  }

  start(): void {
    this.#working = true;
    for (const team of this.#teams.values()) team.start();
  }

  async drain(): Promise<void> {
    await Promise.all([...this.#teams.values()].map((team) => team.drain()));
  }

  #teamOf(namespace: string): Team {
    const known = this.#teams.get(namespace);
    if (known) return known;
    const team = new Team(namespace, {
      platform: { ...this.#platform, deployments: this.deployments },
      key: this.#key,
      onEmpty: () => this.#teams.get(namespace) === team && this.#teams.delete(namespace),
    });
    this.#teams.set(namespace, team);
    if (this.#working) team.start();
    return team;
  }
}
