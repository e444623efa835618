import { createHash } from 'node:crypto';

import type { FormatContext, FormatFlag, Supplement, SupplementInput } from '@rukpak/core';
import { CRD, fieldAt, isRecord, parseDuration, recordsAt, type KubeObject } from '@rukpak/kube';

import { nextStepTime, rotate, trustedAuthorities, type Rotation } from './renewal.js';
import { dnsNames } from './servers.js';

/** On the Pod template, so that a server that reads its certificate only at start-up is restarted by a renewal. */
const CERTIFICATE_ANNOTATION = 'core.rukpak.io/serving-certificate';
/** For a port-forward, or a server run on a developer's machine. Only the server's own callers trust its CA. */
const LOOPBACK_HOSTS = ['localhost', '127.0.0.1'];
const SHORTEST_VALIDITY_MS = 10_000;

export const VALIDITY_FLAG: FormatFlag = {
  name: 'certificate-validity',
  description: 'lifetime of the serving certificates that are issued for webhooks and APIServices',
  default: '8760h',
  check: parseValidity,
};

/** A certificate that a revision needs. */
export interface ServingCertificate {
  namespace: string;
  deployment: string;
  service: string;
  secret: string;
}

/** By `<service>.<namespace>`. */
type State = Record<string, Rotation>;

/** Issues and renews the revision's certificates, and writes them and their CAs into its objects. */
export async function fillCertificates(
  input: SupplementInput<ServingCertificate[]>,
  { flags }: FormatContext,
): Promise<Supplement | undefined> {
  if (!input.memo?.length) return undefined;
  const validity = parseValidity(flags[VALIDITY_FLAG.name] ?? VALIDITY_FLAG.default);
  const now = input.now.getTime();
  const stored = (input.state ?? {}) as State;
  // What this revision does not use stays until it expires, for a rollback.
  const state = Object.fromEntries(Object.entries(stored).filter(([, { serving }]) => serving.expiresAt > now));

  let objects = [...input.objects];
  let refreshAt = Infinity;
  for (const certificate of input.memo) {
    const { service, namespace } = certificate;
    const key = `${service}.${namespace}`;
    const rotation = await rotate(stored[key], [...dnsNames(service, namespace), ...LOOPBACK_HOSTS], now, validity);
    state[key] = rotation;
    objects = objects.map((object) => fill(object, certificate, rotation));
    refreshAt = Math.min(refreshAt, nextStepTime(rotation, validity));
  }
  return { objects, state, refreshAt: new Date(refreshAt) };
}

function fill(object: KubeObject, certificate: ServingCertificate, rotation: Rotation): KubeObject {
  const { cert, key, ca } = rotation.serving;
  const is = (kind: string, name: string): boolean => object.kind === kind && object.metadata.name === name;
  if (is('Secret', certificate.secret)) {
    return { ...object, data: { 'tls.crt': base64(cert), 'tls.key': base64(key), 'ca.crt': base64(ca) } };
  }
  if (is('Deployment', certificate.deployment)) {
    const digest = createHash('sha256').update(cert).digest('hex').slice(0, 16);
    return withField(object, ['spec', 'template', 'metadata', 'annotations', CERTIFICATE_ANNOTATION], digest);
  }
  const caBundle = base64(trustedAuthorities(rotation));
  return clientPaths(object)
    .filter((path) => fieldAt(object, ...path, 'service', 'name') === certificate.service)
    .filter((path) => fieldAt(object, ...path, 'service', 'namespace') === certificate.namespace)
    .reduce((filled, path) => withField(filled, [...path, 'caBundle'], caBundle), object);
}

type Path = (string | number)[];

/** Where an object has a `service` with a `caBundle` beside it. */
function clientPaths(object: KubeObject): Path[] {
  if (object.kind === CRD.kind) return [['spec', 'conversion', 'webhook', 'clientConfig']];
  if (object.kind === 'APIService') return [['spec']];
  return recordsAt(object, 'webhooks').map((_, index) => ['webhooks', index, 'clientConfig']);
}

/** Copies only what lies on the path: a CRD can be megabytes. */
function withField<Value>(value: Value, [step, ...rest]: Path, leaf: string): Value {
  if (step === undefined) return leaf as Value;
  const child = withField(fieldAt(value, step), rest, leaf);
  if (Array.isArray(value)) return value.with(Number(step), child) as Value;
  return { ...(isRecord(value) && value), [step]: child } as Value;
}

function parseValidity(text: string): number {
  const validity = parseDuration(text);
  if (validity < SHORTEST_VALIDITY_MS) throw new Error(`${text} leaves no time to renew: use 10s or more`);
  return validity;
}

function base64(text: string): string {
  return Buffer.from(text).toString('base64');
}
