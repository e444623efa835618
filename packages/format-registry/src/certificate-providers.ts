import { joinName } from '@rukpak/core';
import { SECRET, type KubeObject } from '@rukpak/kube';

import type { ProviderName } from './config.js';
import { dnsNames, type Server } from './servers.js';

const CERT_MANAGER = 'cert-manager.io/v1';
const CERT_MANAGER_INJECTION = 'cert-manager.io/inject-ca-from';
const OPENSHIFT_INJECTION = 'service.beta.openshift.io/inject-cabundle';
const MAX_COMMON_NAME = 64;

/** What gets a server its certificate, and gets its callers to trust it. */
export interface CertificatePlan {
  objects: KubeObject[];
  serviceAnnotations: Record<string, string>;
  /** For webhook configurations, converted CRDs and APIServices. */
  callerAnnotations: Record<string, string>;
}

const NOTHING: CertificatePlan = { objects: [], serviceAnnotations: {}, callerAnnotations: {} };

export const CERTIFICATE_PROVIDERS: Record<ProviderName, (server: Server, namespace: string) => CertificatePlan> = {
  none: () => NOTHING,

  // The key and the CA bundles are filled in outside the revision: see builtin-certificates.ts.
  builtin: ({ secret }, namespace) => ({
    ...NOTHING,
    objects: [{ ...SECRET, metadata: { name: secret, namespace }, type: 'kubernetes.io/tls' }],
  }),

  openshift: ({ secret }) => ({
    objects: [],
    serviceAnnotations: { 'service.beta.openshift.io/serving-cert-secret-name': secret },
    callerAnnotations: { [OPENSHIFT_INJECTION]: 'true' },
  }),

  'cert-manager': ({ service, secret }, namespace) => {
    const issuer = joinName(secret, 'selfsigned-issuer');
    const host = `${service}.${namespace}`;
    const spec = {
      secretName: secret,
      commonName: host.length <= MAX_COMMON_NAME ? host : service,
      dnsNames: dnsNames(service, namespace),
      usages: ['server auth'],
      issuerRef: { name: issuer },
      duration: '17520h0m0s',
      renewBefore: '24h0m0s',
    };
    return {
      objects: [
        { apiVersion: CERT_MANAGER, kind: 'Issuer', metadata: { name: issuer, namespace }, spec: { selfSigned: {} } },
        { apiVersion: CERT_MANAGER, kind: 'Certificate', metadata: { name: secret, namespace }, spec },
      ],
      serviceAnnotations: {},
      callerAnnotations: { [CERT_MANAGER_INJECTION]: `${namespace}/${secret}` },
    };
  },
};

/** A bundled CRD often still asks an injector for the CA of its author's set-up, which would overwrite ours. */
export function withoutInjection(crd: KubeObject): KubeObject {
  if (!crd.metadata.annotations) return crd;
  const { [CERT_MANAGER_INJECTION]: _, [OPENSHIFT_INJECTION]: __, ...annotations } = crd.metadata.annotations;
  return { ...crd, metadata: { ...crd.metadata, annotations } };
}
