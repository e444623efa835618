import { isDeepStrictEqual } from 'node:util';
import { gunzipSync } from 'node:zlib';

import { BUNDLE, BUNDLE_DEPLOYMENT, OWNER_NAME_LABEL, STORE_LABEL, SYSTEM_NAMESPACE } from '@rukpak/api';
import { findCondition, isCurrentlyTrue, type BundleDeployment } from '@rukpak/api';
import { CONFIG_MAP, CRD, SECRET, describeRef, fieldAt, isKind, isRecord, keyOf } from '@rukpak/kube';
import { recordsAt, refOf, type KubeClient, type KubeObject, type Secret } from '@rukpak/kube';
import { HISTORY_LENGTH } from '@rukpak/lifecycle';
import { waitFor, type WaitOptions } from '@rukpak/local-cluster';

import { RBAC, widgetCrd } from '../e2e/object-fixtures.js';
import { widgetKind } from '../e2e/registry-fixtures.js';
import { objectsOf, type Release } from './releases.js';

const NAMESPACED_KINDS = [
  CONFIG_MAP,
  { apiVersion: 'v1', kind: 'ServiceAccount' },
  { apiVersion: 'apps/v1', kind: 'Deployment' },
];
const CLUSTER_KINDS = [
  CRD,
  { apiVersion: RBAC, kind: 'ClusterRole' },
  { apiVersion: RBAC, kind: 'ClusterRoleBinding' },
];
const CONTROL_PLANE_OBJECTS = ['default', 'kube-root-ca.crt'];

/** How one deployment's name must end up. */
export interface Expectation {
  name: string;
  /** Absent once the deployment is deleted. */
  release?: Release;
  /** Custom resources that users made, as the API server returned them. */
  usersObjects?: KubeObject[];
}

/** Waits until the cluster holds exactly what is expected, and otherwise fails with every difference. */
export async function converged(client: KubeClient, expected: Expectation[], options?: WaitOptions): Promise<void> {
  let found: string[] = [];
  const isExact = async (): Promise<boolean> => {
    found = [];
    // One deployment at a time, and its status first: looking at everything would slow down what is looked at.
    for (const expectation of expected) {
      found = await statusProblems(client, expectation);
      if (found.length > 0) return false;
    }
    found = (await Promise.all(expected.map((expectation) => contentProblems(client, expectation)))).flat();
    return found.length === 0;
  };
  await waitFor('the cluster to match the specs', isExact, { explain: () => `\n${found.join('\n')}`, ...options });
}

async function statusProblems(client: KubeClient, { name, release }: Expectation): Promise<string[]> {
  const deployment = await client.get<BundleDeployment>({ ...BUNDLE_DEPLOYMENT, name });
  if (!deployment) return release ? [`${name} does not exist`] : [];
  const settled =
    isCurrentlyTrue(deployment, 'Installed') &&
    isCurrentlyTrue(deployment, 'Healthy') &&
    !findCondition(deployment, 'Progressing');
  if (release && settled) return [];
  const state = JSON.stringify({ generation: deployment.metadata.generation, ...deployment.status });
  return [`${name} is not ${release ? 'installed and healthy' : 'gone'}: ${state}`];
}

async function contentProblems(client: KubeClient, expectation: Expectation): Promise<string[]> {
  const checks = [objectProblems, storageProblems, helmReleaseProblems];
  const problems = await Promise.all(checks.map((check) => check(client, expectation)));
  return problems.flat().map((problem) => `${expectation.name}: ${problem}`);
}

/** Goes by namespace and name, and not by the product's labels or its inventory. */
async function liveObjects(client: KubeClient, name: string): Promise<KubeObject[]> {
  const inNamespace = await Promise.all(NAMESPACED_KINDS.map((kind) => client.list(kind, { namespace: name })));
  const inCluster = await Promise.all(CLUSTER_KINDS.map((kind) => client.list(kind, { metadataOnly: true })));
  const named = inCluster.flat().filter(({ metadata }) => new RegExp(`^(widgets\\.)?${name}[.-]`).test(metadata.name));
  const whole = await Promise.all(named.map(async (object) => (await client.get(refOf(object))) ?? []));
  const hasCrd = named.some((object) => isKind(object, CRD) && !object.metadata.deletionTimestamp);
  const widgets = hasCrd ? await client.list(widgetKind(name), { namespace: name }).catch(() => []) : [];
  return [...inNamespace, ...whole, widgets]
    .flat()
    .filter(({ metadata }) => !CONTROL_PLANE_OBJECTS.includes(metadata.name));
}

async function objectProblems(
  client: KubeClient,
  { name, release, usersObjects = [] }: Expectation,
): Promise<string[]> {
  const wanted = [...(release ? objectsOf(release) : []), ...usersObjects];
  if (usersObjects.length > 0 && !wanted.some((object) => isKind(object, CRD))) wanted.push(widgetCrd(name));
  const unclaimed = new Set(await liveObjects(client, name));
  const problems = wanted.flatMap((object) => {
    const live = [...unclaimed].find((candidate) => hasNameOf(object, candidate));
    if (!live) return `${describeRef(refOf(object))} is missing`;
    unclaimed.delete(live);
    return agrees(object, live) ? [] : `${describeRef(refOf(object))} differs: ${JSON.stringify(live).slice(0, 2000)}`;
  });
  return [...problems, ...[...unclaimed].map((object) => `${describeRef(refOf(object))} is left over`)];
}

function hasNameOf(wanted: KubeObject, live: KubeObject): boolean {
  const [key, liveKey] = [keyOf(refOf(wanted)), keyOf(refOf(live))];
  return key.endsWith('*') ? liveKey.startsWith(key.slice(0, -1)) : liveKey === key;
}

function agrees({ metadata: { uid }, ...declared }: KubeObject, live: KubeObject): boolean {
  if (live.metadata.deletionTimestamp || (uid && uid !== live.metadata.uid)) return false;
  return contains(live, declared) && isDeepStrictEqual(live.data, declared.data);
}

function contains(live: unknown, declared: unknown): boolean {
  if (declared === undefined) return true;
  if (Array.isArray(declared)) return declared.every((item, index) => contains(fieldAt(live, index), item));
  if (!isRecord(declared)) return live === declared;
  return Object.entries(declared).every(([field, value]) => contains(fieldAt(live, field), value));
}

/** There must be one Bundle, its content, the ledger and the revisions that the ledger names, each whole. */
async function storageProblems(client: KubeClient, { name, release }: Expectation): Promise<string[]> {
  const bundles = await client.list(BUNDLE, { labelSelector: `${OWNER_NAME_LABEL}=${name}`, metadataOnly: true });
  if (bundles.length !== (release ? 1 : 0)) return [`has ${bundles.length} Bundles`];

  const read = (secret: string): Promise<Secret | undefined> =>
    client.get({ ...SECRET, namespace: SYSTEM_NAMESPACE, name: secret });
  const decode = (text = ''): Buffer => Buffer.from(text, 'base64');
  const ledger = release && (await read(`rukpak.ledger.${name}`));
  const entries = ledger ? recordsAt(JSON.parse(gunzipSync(decode(ledger.data?.ledger)).toString()), 'entries') : [];
  const revisions = entries.filter(({ storedBytes }) => storedBytes).map(({ number }) => `${name}.${String(number)}`);
  // The last good revision stays even when it is older than the history.
  if (revisions.length > HISTORY_LENGTH + 1) return [`keeps ${revisions.length} revisions`];

  const partsOf = async (purpose: string, blob: string): Promise<string[]> => {
    const head = (await read(`rukpak.${purpose}.0.${blob}`))?.data?.head;
    const length = head ? Number(fieldAt(JSON.parse(decode(head).toString()), 'chunks')) : 1;
    return Array.from({ length }, (_, part) => `rukpak.${purpose}.${part}.${blob}`);
  };
  const blobs = await Promise.all([
    ...bundles.map(({ metadata }) => partsOf('content', metadata.name)),
    ...revisions.map((revision) => partsOf('revision', revision)),
  ]);
  const wanted = release ? [`rukpak.ledger.${name}`, ...blobs.flat()] : [];
  const options = { namespace: SYSTEM_NAMESPACE, labelSelector: STORE_LABEL, metadataOnly: true };
  const stored = (await client.list(SECRET, options))
    .map(({ metadata }) => metadata.name)
    .filter((secret) => new RegExp(`\\.${name}([.-]|$)`).test(secret));
  return [
    ...wanted.filter((secret) => !stored.includes(secret)).map((secret) => `Secret ${secret} is missing`),
    ...stored.filter((secret) => !wanted.includes(secret)).map((secret) => `Secret ${secret} is orphaned`),
  ];
}

/** `helm list` must show a chart as deployed exactly once, and nothing else at all. */
async function helmReleaseProblems(client: KubeClient, { name, release }: Expectation): Promise<string[]> {
  const secrets = await client.list(SECRET, { namespace: name, metadataOnly: true });
  const states = secrets.map(({ metadata }) => metadata.labels?.status);
  const current = states.filter((state) => state !== 'superseded' && state !== 'failed');
  const right = release?.format === 'helm' ? isDeepStrictEqual(current, ['deployed']) : states.length === 0;
  return right ? [] : [`its Helm release records are: ${states.join(', ') || 'none'}`];
}
