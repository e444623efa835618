export { waitFor } from '@rukpak/local-cluster';

export type { FileContents } from './archive-server.js';
export { builtApp } from './build-apps.js';
export { startEnvironment, type AuditEntry, type Environment, type EnvironmentOptions } from './environment.js';
export type { Fault, FaultProxy, Interceptor, ProxiedRequest } from './fault-proxy.js';
export { useCluster } from './use-cluster.js';
