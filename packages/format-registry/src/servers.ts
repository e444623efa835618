import { joinName } from '@rukpak/core';
import type { KubeObject } from '@rukpak/kube';

import type { DeploymentDefinition, Operator } from './csv.js';
import { MAX_LABEL } from './dns-names.js';

const HTTPS_PORT = 443;
const SERVICE_SUFFIX = '-service';

/** What a webhook or an APIService says about where it is served. */
interface Endpoint {
  deploymentName?: string | null;
  containerPort?: number | null;
  targetPort?: unknown;
}

/** A Deployment that the API server calls over TLS. */
export interface Server {
  deployment: DeploymentDefinition;
  service: string;
  /** The serving certificate's Secret. */
  secret: string;
  /** By `portKey`. */
  ports: Map<string, ServicePort>;
}

interface ServicePort {
  port: number;
  targetPort: unknown;
}

export function serversOf({ deployments, webhooks, apiServices }: Operator): Server[] {
  const endpoints: Endpoint[] = [...webhooks, ...apiServices];
  return deployments.flatMap((deployment) => {
    const served = endpoints.filter(({ deploymentName }) => deploymentName === deployment.name);
    if (served.length === 0) return [];
    const service = serviceName(deployment.name);
    return [{ deployment, service, secret: joinName(service, 'cert'), ports: assignPorts(served) }];
  });
}

/** How the API server reaches one of a server's endpoints. */
export function serviceReference(server: Server, namespace: string, endpoint: Endpoint): Record<string, unknown> {
  return { namespace, name: server.service, port: server.ports.get(portKey(endpoint))?.port };
}

export function serviceOf({ deployment, service, ports }: Server, namespace: string): KubeObject {
  const { selector, template } = deployment.spec;
  const hasMatchLabels = Object.keys(selector?.matchLabels ?? {}).length > 0;
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: service, namespace },
    spec: {
      // A Service cannot select by expression.
      selector: hasMatchLabels ? selector?.matchLabels : template.metadata?.labels,
      ports: [...ports.values()].sort((a, b) => a.port - b.port).map((port) => ({ name: String(port.port), ...port })),
    },
  };
}

export function dnsNames(service: string, namespace: string): string[] {
  return ['', '.svc', '.svc.cluster.local'].map((suffix) => `${service}.${namespace}${suffix}`);
}

/** A Service's name is stricter than a Deployment's: one label, starting with a letter. */
function serviceName(deployment: string): string {
  const base = deployment.replaceAll('.', '-').replace(/^(?=\d)/, 'x');
  return `${base.slice(0, MAX_LABEL - SERVICE_SUFFIX.length)}${SERVICE_SUFFIX}`;
}

/** A Service port has one target, so a second target behind the same port moves to the next free one. */
function assignPorts(endpoints: Endpoint[]): Map<string, ServicePort> {
  const wanted = new Map(endpoints.map((endpoint) => [portKey(endpoint), wantedPort(endpoint)]));
  const reserved = new Set([...wanted.values()].map(({ port }) => port));
  const taken = new Set<number>();
  for (const entry of wanted.values()) {
    if (taken.has(entry.port)) while (reserved.has(entry.port)) entry.port = (entry.port % 65_535) + 1;
    reserved.add(entry.port);
    taken.add(entry.port);
  }
  return wanted;
}

function wantedPort({ containerPort, targetPort }: Endpoint): ServicePort {
  const port = containerPort || HTTPS_PORT;
  return { port, targetPort: targetPort || port };
}

function portKey(endpoint: Endpoint): string {
  const { port, targetPort } = wantedPort(endpoint);
  return `${port}:${String(targetPort)}`;
}
