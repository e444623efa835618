import {
  BUNDLE,
  BUNDLE_DEPLOYMENT,
  BUNDLE_FINALIZER,
  SYSTEM_NAMESPACE,
  TEMPLATE_HASH_LABEL,
  ownerLabels,
} from '@rukpak/api';
import type { BundleDeployment, BundleSource, BundleTemplate } from '@rukpak/api';
import { bundleName, templateHash } from '@rukpak/core';
import { SECRET, describeRef, fieldAt, findResource, refOf, type KubeObject } from '@rukpak/kube';
import { PROVISIONER_IDS, buildKustomization, shippedPath, type ProvisionerName } from '@rukpak/local-cluster';

import { archiveOf } from '../../sources/files.js';
import { chart, writeChart } from '../helm-fixtures.js';
import { manifestFiles, withMeta } from '../object-fixtures.js';
import { waitFor, type Environment, type FileContents } from '../support/index.js';
import { startOldServer, type OldServer } from './old-server.js';
import { OLD_FOUNDATION, OLD_SERVERS, OLD_WEBHOOKS } from './old-system.js';

const OLD_HASH = '5bdf79';

export interface OldDeployment {
  name: string;
  /** Of the Bundle. As in RukPak, a plain deployment installs a registry one. */
  format: ProvisionerName;
  source: BundleSource;
  /** What the release holds. */
  objects: KubeObject[];
  resolvedSource?: BundleSource;
  /** What RukPak's Pod has on its disk. */
  upload?: FileContents;
  content?: FileContents;
  /** Names the Bundle as releases before v0.16 did. */
  oldName?: boolean;
}

export function templateOf({ name, format, source }: OldDeployment): BundleTemplate {
  return { metadata: { labels: { app: name } }, spec: { provisionerClassName: PROVISIONER_IDS[format], source } };
}

export function todaysName(old: OldDeployment): string {
  return bundleName(old.name, templateHash(templateOf(old)));
}

export function rukpakName(old: OldDeployment): string {
  return old.oldName ? `${old.name}-${OLD_HASH}` : todaysName(old);
}

/** Prepares a bare cluster as RukPak leaves it. The real Helm writes the releases, with client-side patches. */
export class OldRukPak {
  private constructor(
    readonly env: Environment,
    readonly server: OldServer,
  ) {}

  static async install(env: Environment): Promise<OldRukPak> {
    const server = await startOldServer(env);
    for (const object of [...OLD_FOUNDATION, ...OLD_SERVERS]) await env.client.create(object);
    await waitFor("RukPak's kinds to be served", async () => {
      const served = await env.client.discovery.refresh();
      return [BUNDLE, BUNDLE_DEPLOYMENT].every((kind) => findResource(served, kind));
    });
    return new OldRukPak(env, server);
  }

  async deploy(old: OldDeployment): Promise<void> {
    const { client } = this.env;
    const { name, format, source, resolvedSource = source } = old;
    const template = templateOf(old);
    const provisionerClassName = PROVISIONER_IDS[format === 'helm' ? 'helm' : 'plain'];
    const deployment = await client.create({
      ...BUNDLE_DEPLOYMENT,
      metadata: { name },
      spec: { provisionerClassName, template },
    });
    const activeBundle = rukpakName(old);
    const labels = {
      app: name,
      ...ownerLabels(name),
      [TEMPLATE_HASH_LABEL]: old.oldName ? OLD_HASH : templateHash(template),
    };
    const metadata = {
      name: activeBundle,
      labels,
      finalizers: [BUNDLE_FINALIZER],
      ownerReferences: referencesTo(deployment),
    };
    const bundle = await client.create({ ...BUNDLE, metadata, spec: template.spec });

    const service = format === 'helm' ? 'helm-provisioner' : 'core';
    if (old.upload) this.server.files.set(`core/uploads/${activeBundle}.tgz`, await archiveOf(old.upload));
    if (old.content) this.server.files.set(`${service}/bundles/${activeBundle}.tgz`, await archiveOf(old.content));
    const contentURL = `https://${service}.${SYSTEM_NAMESPACE}.svc/bundles/${activeBundle}.tgz`;
    await this.#setStatus(bundle, { phase: 'Unpacked', resolvedSource, contentURL }, 'Unpacked', 'UnpackSuccessful');
    await this.release(old, 'install', old.objects);
    await this.#setStatus(deployment, { activeBundle }, 'Installed', 'InstallationSucceeded');
  }

  /** Runs Helm on objects that carry RukPak's ownership, as its post-renderer made them. */
  async release({ name, format }: OldDeployment, command: 'install' | 'upgrade', objects: KubeObject[]): Promise<void> {
    const { env } = this;
    const ownerReferences = referencesTo((await env.get({ ...BUNDLE_DEPLOYMENT, name })) as BundleDeployment);
    const owned = objects.map((object) => {
      const { labels, annotations = {} } = object.metadata;
      if (annotations['helm.sh/hook']) return object;
      const primary = {
        'operator-sdk/primary-resource': `/${name}`,
        'operator-sdk/primary-resource-type': 'BundleDeployment.core.rukpak.io',
      };
      const ownership = annotations['helm.sh/resource-policy']
        ? { annotations: { ...annotations, ...primary } }
        : { ownerReferences };
      return withMeta(object, { labels: { ...labels, ...ownerLabels(name) }, ...ownership });
    });
    const directory = await writeChart(env.dir, chart({}, manifestFiles(owned, 'templates')));
    try {
      await env.helm(command, name, directory, '-n', SYSTEM_NAMESPACE, '--server-side=false');
    } finally {
      for (const record of await this.records(name))
        await env.client.patch(refOf(record), { metadata: { ownerReferences } });
    }
    if (format !== 'helm') for (const object of objects) await this.#renameManager(object);
  }

  records(name: string): Promise<KubeObject[]> {
    return this.env.client.list(SECRET, { namespace: SYSTEM_NAMESPACE, labelSelector: `owner=helm,name=${name}` });
  }

  /** Waits for every Pod, and then adds the webhooks, which would have refused the preparation. */
  async finish(): Promise<void> {
    const { client } = this.env;
    await waitFor('every Deployment to be available', async () => {
      const deployments = await client.list({ apiVersion: 'apps/v1', kind: 'Deployment' });
      return deployments.every((deployment) => fieldAt(deployment, 'status', 'availableReplicas'));
    });
    for (const webhook of OLD_WEBHOOKS) await client.create(webhook);
  }

  /** What the provisioners need in order to run as local processes, without the CRDs. */
  async createAccounts(): Promise<void> {
    const shipped = await buildKustomization(this.env.tools.kubectl, shippedPath('deploy', 'default'));
    for (const object of shipped.filter(({ kind }) => ['ServiceAccount', 'ClusterRoleBinding'].includes(kind)))
      await this.env.client.apply(object, { fieldManager: 'test' });
  }

  async #setStatus(resource: KubeObject, fields: object, type: string, reason: string): Promise<void> {
    const conditions = [{ type, reason, status: 'True', message: '', lastTransitionTime: '2024-01-01T00:00:00Z' }];
    const status = { ...fields, conditions, observedGeneration: 1 };
    await this.env.client.patch(refOf(resource), { status }, { subresource: 'status', fieldManager: 'core' });
  }

  /** RukPak's core binary wrote under its own name. */
  async #renameManager(object: KubeObject): Promise<void> {
    const ref = refOf(object);
    await waitFor(`a write of ${describeRef(ref)} without a conflict`, async () => {
      const { resourceVersion, managedFields: entries = [] } = ((await this.env.get(ref)) as KubeObject).metadata;
      const managedFields = entries.map((entry) => (entry.manager === 'helm' ? { ...entry, manager: 'core' } : entry));
      return this.env.client.patch(ref, { metadata: { resourceVersion, managedFields } }).catch(() => undefined);
    });
  }
}

function referencesTo({ metadata: { name, uid = '' } }: KubeObject): KubeObject['metadata']['ownerReferences'] {
  return [{ ...BUNDLE_DEPLOYMENT, name, uid, controller: true, blockOwnerDeletion: true }];
}
