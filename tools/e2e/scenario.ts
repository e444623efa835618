import { BUNDLE, BUNDLE_DEPLOYMENT, OWNER_NAME_LABEL, SYSTEM_NAMESPACE } from '@rukpak/api';
import type { Bundle, BundleDeployment, BundleDeploymentSpec, Condition, ConditionType } from '@rukpak/api';
import { SECRET, describeRef, fieldAt, refOf, type KubeObject } from '@rukpak/kube';
import type { ProvisionerName } from '@rukpak/local-cluster';

import { chart } from './helm-fixtures.js';
import { configMap, manifestFiles } from './object-fixtures.js';
import { operatorBundle } from './registry-fixtures.js';
import type { ExpectedCondition } from './support/deployments.js';
import { waitFor, type Environment, type FileContents } from './support/index.js';

type Spec = Partial<BundleDeploymentSpec>;

/** The same objects in any format. A registry bundle adds an operator named after the deployment. */
export function bundleOf(format: ProvisionerName, name: string, objects: KubeObject[]): FileContents {
  if (format === 'helm') return chart({}, manifestFiles(objects, 'templates'));
  if (format === 'kustomize') {
    const files = manifestFiles(objects, 'objects');
    return { ...files, 'kustomization.yaml': JSON.stringify({ resources: Object.keys(files) }) };
  }
  return { ...(format === 'registry' && operatorBundle(name)), ...manifestFiles(objects) };
}

/** One deployment under test, in a namespace of its own name. Every version of it holds a canary ConfigMap. */
export class Scenario {
  readonly canary: KubeObject;

  constructor(
    readonly env: Environment,
    readonly name: string,
    readonly format: ProvisionerName = 'plain',
  ) {
    this.canary = configMap(name, `${name}-canary`);
  }

  async deploy(objects: KubeObject[], spec: Spec = {}): Promise<void> {
    const source = this.env.serve(bundleOf(this.format, this.name, [...objects, this.canary]));
    await this.env.deploy(this.name, this.format, source, { installNamespace: this.name, ...spec });
  }

  async install(objects: KubeObject[], spec?: Spec): Promise<BundleDeployment> {
    await this.deploy(objects, spec);
    return this.env.installed(this.name);
  }

  async amend(spec: Record<string, unknown>): Promise<void> {
    await this.env.client.patch({ ...BUNDLE_DEPLOYMENT, name: this.name }, { spec });
  }

  async deployment(): Promise<BundleDeployment> {
    return (await this.env.get({ ...BUNDLE_DEPLOYMENT, name: this.name })) as BundleDeployment;
  }

  condition(type: ConditionType, expected: ExpectedCondition): Promise<Condition> {
    return this.env.condition(this.name, type, expected);
  }

  /** Proves that a reconcile has run since this call, which lets a test assert that something did not happen. */
  async reconciled(): Promise<void> {
    // The first repair may belong to a pass that began earlier, and the second shows that the first pass has ended.
    for (let round = 0; round < 2; round++) {
      await this.env.client.delete(refOf(this.canary));
      await this.exists(this.canary);
    }
  }

  exists(object: KubeObject): Promise<KubeObject> {
    return waitFor(`${describeRef(refOf(object))} to exist`, () => this.live(object));
  }

  live(object: KubeObject): Promise<KubeObject | undefined> {
    return this.env.get(refOf(object));
  }

  async field(object: KubeObject, ...path: (string | number)[]): Promise<unknown> {
    return fieldAt(await this.live(object), ...path);
  }

  async edit(object: KubeObject, patch: object): Promise<void> {
    await this.env.client.patch(refOf(object), patch, { fieldManager: 'somebody' });
  }

  bundles(): Promise<Bundle[]> {
    return this.env.client.list<Bundle>(BUNDLE, { labelSelector: `${OWNER_NAME_LABEL}=${this.name}` });
  }

  /** The names of the Secrets that hold its ledger, revisions and content. */
  async stored(): Promise<string[]> {
    const secrets = await this.env.client.list(SECRET, { namespace: SYSTEM_NAMESPACE, metadataOnly: true });
    const ours = new RegExp(`^rukpak\\.\\w+\\.(\\d+\\.)?${this.name}(\\.\\d+|-[a-z0-9]{25,})?$`);
    return secrets.map(({ metadata }) => metadata.name).filter((name) => ours.test(name));
  }

  /** Each as `<reason>: <message>`. */
  async events(): Promise<string[]> {
    const options = { namespace: 'default', fieldSelector: `involvedObject.name=${this.name}` };
    const events = await this.env.client.list({ apiVersion: 'v1', kind: 'Event' }, options);
    return events.map(({ reason, message }) => `${String(reason)}: ${String(message)}`);
  }

  uninstall(): Promise<void> {
    return this.env.uninstall(this.name);
  }
}
