import type { KubeObject } from '@rukpak/kube';

import type { ApiServiceDefinition } from './csv.js';
import { accountNameOf, binding } from './rbac.js';
import { serviceReference, type Server } from './servers.js';

// Names and priorities are those of classic OLM.

export function apiServiceName({ version, group }: ApiServiceDefinition): string {
  return `${version}.${group}`;
}

export function apiService(definition: ApiServiceDefinition, server: Server, namespace: string): KubeObject {
  return {
    apiVersion: 'apiregistration.k8s.io/v1',
    kind: 'APIService',
    metadata: { name: apiServiceName(definition) },
    spec: {
      group: definition.group,
      version: definition.version,
      groupPriorityMinimum: 2000,
      versionPriority: 15,
      service: serviceReference(server, namespace, definition),
    },
  };
}

/** Lets an extension API server ask the main one who a caller is and what they may do. */
export function delegatedAuthBindings({ deployment, service }: Server, namespace: string): KubeObject[] {
  const account = { name: accountNameOf(deployment), namespace };
  return [
    binding(
      { name: `${service}-system:auth-delegator` },
      { kind: 'ClusterRole', name: 'system:auth-delegator' },
      account,
    ),
    binding(
      { name: `${service}-auth-reader`, namespace: 'kube-system' },
      { kind: 'Role', name: 'extension-apiserver-authentication-reader' },
      account,
    ),
  ];
}
