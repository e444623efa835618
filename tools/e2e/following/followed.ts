import { BUNDLE_DEPLOYMENT, findCondition, type BundleDeploymentSpec, type BundleDeploymentStatus } from '@rukpak/api';
import type { KubeObject } from '@rukpak/kube';

import { configMap } from '../object-fixtures.js';
import { Scenario } from '../scenario.js';
import { waitFor, type Environment, type FileContents } from '../support/index.js';
import type { Publisher } from './publishers.js';

type Plan = NonNullable<BundleDeploymentStatus['pending']>;

/** A deployment that follows a publisher. Every version holds a ConfigMap with its number. */
export class Followed<P extends Publisher = Publisher> extends Scenario {
  constructor(
    env: Environment,
    name: string,
    readonly publisher: P,
  ) {
    super(env, name, publisher.format);
  }

  marker(version = ''): KubeObject {
    return configMap(this.name, 'marker', { version });
  }

  publish(version: string, objects: KubeObject[] = [], files?: FileContents): Promise<void> {
    return this.publisher.publish(version, [this.marker(version), this.canary, ...objects], files);
  }

  /** Publishes the first version, and installs it. */
  async begin(spec: Partial<BundleDeploymentSpec> = {}, objects?: KubeObject[], files?: FileContents): Promise<this> {
    await this.publish('1.0.0', objects, files);
    const settings = { installNamespace: this.name, follow: { interval: '1s' }, ...spec };
    await this.env.deploy(this.name, this.format, this.publisher.source, settings);
    await this.runs('1.0.0');
    return this;
  }

  version(): Promise<unknown> {
    return this.field(this.marker(), 'data', 'version');
  }

  /** Waits until the version is applied, and the status has caught up. */
  async runs(version: string): Promise<void> {
    const isSettled = async (): Promise<boolean> => {
      if ((await this.version()) !== version) return false;
      const deployment = await this.deployment();
      return findCondition(deployment, 'Progressing')?.status !== 'True' && deployment.status?.source !== undefined;
    };
    await waitFor(`${this.name} to run ${version}`, isSettled, {
      explain: async () => JSON.stringify(await this.status(), null, 2),
    });
  }

  async status(): Promise<BundleDeploymentStatus> {
    return (await this.deployment()).status ?? {};
  }

  /** Waits for a plan other than this one. */
  plan(earlier?: Plan): Promise<Plan> {
    const next = async (): Promise<Plan | undefined> => {
      const { pending } = await this.status();
      return pending?.id === earlier?.id ? undefined : pending;
    };
    return waitFor(`a plan of ${this.name}`, next, {
      explain: async () => JSON.stringify(await this.status(), null, 2),
    });
  }

  async annotate(name: string, value: string): Promise<void> {
    const annotations = { [`core.rukpak.io/${name}`]: value };
    await this.env.client.patch({ ...BUNDLE_DEPLOYMENT, name: this.name }, { metadata: { annotations } });
  }

  /** Proves that the source has been looked at again since this call, and that a reconcile has run after that. */
  async lookedAgain(): Promise<void> {
    await this.polled();
    await this.reconciled();
  }

  /** A lookup makes up to two requests. */
  async polled(): Promise<void> {
    const { requests } = this.publisher.host;
    const count = requests.length + 5;
    await waitFor('further lookups', () => requests.length >= count);
  }
}
