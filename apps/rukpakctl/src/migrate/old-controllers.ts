import { OWNER_NAME_LABEL } from '@rukpak/api';
import { describeRef, fieldAt, isRecord, recordsAt, refOf, type KubeClient, type KubeObject } from '@rukpak/kube';
import { waitFor } from '@rukpak/local-cluster';

import type { Migration, Step } from './plan.js';

const DEPLOYMENT = { apiVersion: 'apps/v1', kind: 'Deployment' };
const SERVICE = { apiVersion: 'v1', kind: 'Service' };
const POD = { apiVersion: 'v1', kind: 'Pod' };
const WEBHOOK_CONFIGURATION = { apiVersion: 'admissionregistration.k8s.io/v1', kind: 'ValidatingWebhookConfiguration' };

const BUNDLE_WEBHOOK = 'rukpak-validating-webhook-configuration';
const CRD_WEBHOOK = 'crd-validation-webhook';
const CRD_WEBHOOK_NAMESPACE = 'crdvalidator-system';
const NAMES = ['core', 'helm-provisioner', 'plain-provisioner', 'registry-provisioner', 'rukpak-webhooks', CRD_WEBHOOK];
// For an installation whose Deployments were renamed.
const IMAGE = /(^|\/)rukpak[:@]/;

export interface OldControllers {
  webhooks: KubeObject[];
  services: KubeObject[];
  deployments: KubeObject[];
}

export async function findOldControllers({ client, options }: Migration): Promise<OldControllers> {
  const { systemNamespace } = options;
  const [bundleWebhook, crdWebhook] = await Promise.all(
    [BUNDLE_WEBHOOK, CRD_WEBHOOK].map((name) => client.get({ ...WEBHOOK_CONFIGURATION, name })),
  );
  const home = serverNamespace(bundleWebhook) ?? systemNamespace;
  if (home !== systemNamespace) throw new Error(`RukPak runs in namespace ${home}: pass --system-namespace ${home}`);

  const found: OldControllers = {
    webhooks: [bundleWebhook, crdWebhook].filter((webhook) => webhook !== undefined),
    services: [],
    deployments: [],
  };
  for (const namespace of new Set([systemNamespace, CRD_WEBHOOK_NAMESPACE])) {
    const deployments = (await client.list(DEPLOYMENT, { namespace })).filter(isRukPak);
    const services = await client.list(SERVICE, { namespace });
    found.deployments.push(...deployments);
    found.services.push(...services.filter((service) => deployments.some((server) => exposes(service, server))));
  }
  return found;
}

/**
 * The webhooks fail closed, so they go before their servers. Deployments and Services are deleted rather than scaled
 * down, because our provisioners reuse some of the names, with other selectors.
 */
export function planStop({ client, options }: Migration, { webhooks, services, deployments }: OldControllers): Step[] {
  const deletions = [...webhooks, ...services, ...deployments]
    .filter(({ metadata }) => !metadata.deletionTimestamp)
    .map((object): Step => {
      // In the foreground, a Deployment outlives its Pods: a second run still finds it, and waits too.
      const propagationPolicy = deployments.includes(object) ? 'Foreground' : 'Background';
      return {
        description: `delete ${describeRef(refOf(object))}`,
        run: () => client.delete(refOf(object), { uid: object.metadata.uid, propagationPolicy }),
      };
    });
  if (deployments.length === 0) return deletions;

  const remaining = async (): Promise<string[]> => {
    const objects = await Promise.all(deployments.map((deployment) => remainsOf(client, deployment)));
    return objects.flat().map((object) => describeRef(refOf(object)));
  };
  const wait = (): Promise<unknown> =>
    waitFor("RukPak's Pods to end", async () => (await remaining()).length === 0, {
      timeoutMs: options.timeout,
      explain: async () => `${(await remaining()).join(', ')} must go first`,
    });
  return [...deletions, { description: "wait for RukPak's Pods to end", run: wait }];
}

/** Those that have not ended. */
export async function podsOf(client: KubeClient, deployment: KubeObject): Promise<KubeObject[]> {
  const labels = labelsAt(deployment, 'spec', 'selector', 'matchLabels');
  const labelSelector = labels.map(([key, value]) => `${key}=${String(value)}`).join();
  const pods = await client.list(POD, { namespace: deployment.metadata.namespace, labelSelector });
  return pods.filter(
    (pod) =>
      pod.metadata.name.startsWith(`${deployment.metadata.name}-`) &&
      !['Succeeded', 'Failed'].includes(String(fieldAt(pod, 'status', 'phase'))),
  );
}

async function remainsOf(client: KubeClient, deployment: KubeObject): Promise<KubeObject[]> {
  const live = await client.get(refOf(deployment), { metadataOnly: true });
  return live && live.metadata.uid === deployment.metadata.uid ? [live, ...(await podsOf(client, deployment))] : [];
}

/** Users' workloads land in the same namespace, and so do our provisioners. */
function isRukPak(deployment: KubeObject): boolean {
  const { name, labels = {} } = deployment.metadata;
  if (labels[OWNER_NAME_LABEL] || labels['app.kubernetes.io/part-of'] === 'rukpak-ts') return false;
  const containers = recordsAt(deployment, 'spec', 'template', 'spec', 'containers');
  return NAMES.includes(name) || containers.some(({ image }) => IMAGE.test(String(image)));
}

function exposes(service: KubeObject, deployment: KubeObject): boolean {
  const selector = labelsAt(service, 'spec', 'selector');
  return (
    !service.metadata.labels?.[OWNER_NAME_LABEL] &&
    selector.length > 0 &&
    selector.every(([key, value]) => fieldAt(deployment, 'spec', 'template', 'metadata', 'labels', key) === value)
  );
}

function labelsAt(object: KubeObject, ...path: string[]): [string, unknown][] {
  const labels = fieldAt(object, ...path);
  return isRecord(labels) ? Object.entries(labels) : [];
}

function serverNamespace(configuration: KubeObject | undefined): string | undefined {
  return fieldAt(configuration, 'webhooks', 0, 'clientConfig', 'service', 'namespace') as string | undefined;
}
