import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import { connect, type KubeClient } from '@rukpak/kube';

import { apiServerFlags, controllerManagerFlags, etcdFlags, urlOf, type Layout } from './component-flags.js';
import { startDaemon, type Daemon } from './daemon.js';
import { startEgressGate } from './egress-gate.js';
import { writeKubeconfig, type Endpoint } from './kubeconfig.js';
import { ensurePki, type Pki } from './pki.js';
import { stablePort } from './ports.js';
import type { Teardown } from './teardown.js';
import type { ClusterTools } from './toolchain/install.js';

const AUDIT_POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived'],
  rules: [{ level: 'Metadata' }],
};

type Component = 'etcd' | 'kube-apiserver' | 'kube-controller-manager';

export interface ControlPlaneOptions {
  dir: string;
  tools: ClusterTools;
  /** Writes `audit.log`. */
  audit?: boolean;
  /** The data will not be used again, so etcd need not wait for the disk. */
  throwaway?: boolean;
  signal?: AbortSignal;
  /** Called when a component exits unasked. */
  onFailure?: (error: Error) => void;
}

export interface ControlPlane extends Endpoint {
  /** Holds what is of no use to the user: keys, etcd's data, the components' logs. */
  stateDirectory: string;
  kubeconfig: string;
  client: KubeClient;
  pki: Pki;
  /** The garbage collector looks for new kinds only twice a minute, so install CRDs before calling this. */
  startControllers(): Promise<void>;
  /** Kills the API server, runs `whileDown`, and resolves when a new one is ready on the same port. */
  restartApiServer(whileDown?: () => Promise<unknown>): Promise<void>;
}

async function prepare(options: ControlPlaneOptions, state: string, teardown: Teardown): Promise<Layout> {
  const writeJson = async (name: string, content: object): Promise<string> => {
    await writeFile(join(state, name), JSON.stringify(content));
    return join(state, name);
  };
  const gate = await startEgressGate();
  teardown.add(() => gate.close());
  return {
    pki: await ensurePki(join(state, 'pki')),
    ports: {
      etcd: await stablePort(state, 'etcd'),
      etcdPeer: await stablePort(state, 'etcd-peer'),
      apiServer: await stablePort(state, 'kube-apiserver'),
    },
    etcdData: join(state, 'etcd'),
    egressConfiguration: await writeJson('egress.json', gate.configuration),
    controllersKubeconfig: join(state, 'kube-controller-manager.kubeconfig'),
    audit: options.audit
      ? { policy: await writeJson('audit-policy.json', AUDIT_POLICY), log: join(options.dir, 'audit.log') }
      : undefined,
    throwaway: options.throwaway ?? false,
  };
}

/** Starts etcd and the API server. */
export async function startControlPlane(options: ControlPlaneOptions, teardown: Teardown): Promise<ControlPlane> {
  const { dir, tools, signal, onFailure } = options;
  const stateDirectory = join(dir, 'state');
  await mkdir(stateDirectory, { recursive: true, mode: 0o700 });
  const layout = await prepare(options, stateDirectory, teardown);
  const { pki } = layout;
  const endpoint = { server: urlOf(layout.ports.apiServer), ca: pki.authority.cert };
  const kubeconfig = await writeKubeconfig(join(dir, 'kubeconfig'), endpoint, pki.admin);
  await writeKubeconfig(layout.controllersKubeconfig, endpoint, pki.controllers);
  const client = connect({ kubeconfig, userAgent: 'rukpak-local-cluster' });
  teardown.add(() => client.close());

  const launch = async (
    name: Component,
    args: string[],
    isReady: (daemon: Daemon) => Promise<boolean> | boolean,
  ): Promise<() => Promise<void>> => {
    const logFile = join(stateDirectory, `${name}.log`);
    // None of the caller's environment: a proxy or an ETCD_ variable in it would change where these connect.
    const env = { GOGC: '200', ETCD_UNSUPPORTED_ARCH: process.arch };
    const daemon = await startDaemon({ name, command: tools[name], args, env, logFile });
    await daemon.ready(() => isReady(daemon), signal);
    let wanted = true;
    void daemon.exited.then(() => wanted && onFailure?.(new Error(`${name} exited: see ${logFile}`)));
    const stop = async (): Promise<void> => {
      wanted = false;
      // Only etcd has anything to save. A graceful API server would wait a minute for open watches.
      await daemon.stop(name === 'etcd' && !layout.throwaway ? 5000 : 0);
    };
    teardown.add(stop);
    return stop;
  };
  const answers = (path: string): Promise<boolean> =>
    client.request({ method: 'GET', path }).then(
      () => true,
      () => false,
    );
  const launchApiServer = (): Promise<() => Promise<void>> =>
    launch('kube-apiserver', apiServerFlags(layout), () => answers('/readyz'));

  await launch('etcd', etcdFlags(layout), (etcd) => etcd.logs().includes('ready to serve client requests'));
  let stopApiServer = await launchApiServer();
  return {
    ...endpoint,
    stateDirectory,
    kubeconfig,
    client,
    pki,
    async startControllers() {
      // No Pod is admitted until the controllers have made this account.
      await launch('kube-controller-manager', controllerManagerFlags(layout), () =>
        answers('/api/v1/namespaces/default/serviceaccounts/default'),
      );
    },
    async restartApiServer(whileDown) {
      await stopApiServer();
      try {
        await whileDown?.();
      } finally {
        stopApiServer = await launchApiServer();
      }
    },
  };
}
