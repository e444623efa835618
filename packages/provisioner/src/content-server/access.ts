import type { IncomingMessage } from 'node:http';
import type { TLSSocket } from 'node:tls';

import { CONFIG_MAP, fieldAt, hasStatus, type ConfigMap, type KubeClient } from '@rukpak/kube';

export interface Caller {
  username: string;
  uid?: string;
  groups?: string[];
  extra?: Record<string, string[]>;
}

const VERBS: Record<string, string | undefined> = { HEAD: 'get', PUT: 'update', POST: 'create' };

export function verbOf(method: string): string {
  return VERBS[method] ?? method.toLowerCase();
}

/** The authorities of the cluster's client certificates, where the API server publishes them and we may read them. */
export async function clientAuthorities(client: KubeClient): Promise<string | undefined> {
  const ref = { ...CONFIG_MAP, namespace: 'kube-system', name: 'extension-apiserver-authentication' };
  try {
    return (await client.get<ConfigMap>(ref))?.data?.['client-ca-file'];
  } catch (error) {
    if (hasStatus(error, 403)) return undefined;
    throw error;
  }
}

/** By a client certificate of the cluster, else by a bearer token. */
export async function authenticate(client: KubeClient, request: IncomingMessage): Promise<Caller | undefined> {
  const socket = request.socket as TLSSocket;
  const subject = socket.authorized ? socket.getPeerCertificate().subject : undefined;
  if (typeof subject?.CN === 'string') {
    return { username: subject.CN, groups: [subject.O ?? [], 'system:authenticated'].flat() };
  }

  const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
  if (!token) return undefined;
  const review = await client.create({ apiVersion: 'authentication.k8s.io/v1', kind: 'TokenReview', spec: { token } });
  return fieldAt(review, 'status', 'authenticated') === true
    ? (fieldAt(review, 'status', 'user') as Caller)
    : undefined;
}

export async function isAllowed(client: KubeClient, caller: Caller, verb: string, path: string): Promise<boolean> {
  const { username: user, uid, groups, extra } = caller;
  const review = await client.create({
    apiVersion: 'authorization.k8s.io/v1',
    kind: 'SubjectAccessReview',
    spec: { user, uid, groups, extra, nonResourceAttributes: { verb, path } },
  });
  return fieldAt(review, 'status', 'allowed') === true;
}
