import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

import { ApiError, fieldAt, findResource, hasStatus, messageOf, recordsAt, stringifyJson } from '@rukpak/kube';
import type { KubeClient, KubeObject, Resource, Served } from '@rukpak/kube';

/** The kinds that these CRDs define and the cluster does not serve yet. */
export async function unservedKinds({ discovery }: KubeClient, crds: readonly KubeObject[]): Promise<Resource[]> {
  const defined = crds.flatMap(({ spec }) =>
    recordsAt(spec, 'versions')
      .filter(({ served }) => served)
      .map(({ name }) => ({
        apiVersion: `${String(fieldAt(spec, 'group'))}/${String(name)}`,
        kind: String(fieldAt(spec, 'names', 'kind')),
        plural: String(fieldAt(spec, 'names', 'plural')),
        namespaced: fieldAt(spec, 'scope') === 'Namespaced',
        verbs: ['get', 'list'],
      })),
  );
  const missingFrom = (served: Served): Resource[] => defined.filter((kind) => !findResource(served, kind));
  if (defined.length === 0 || missingFrom(await discovery.served()).length === 0) return [];
  return missingFrom(await discovery.refresh());
}

/**
 * Helm refuses to render an object of a kind that is not served, and a chart's CRDs may not be created before its plan
 * is approved. So `use` gets the kubeconfig of a proxy on loopback, which only reads, and whose discovery has those kinds.
 */
export async function withForeseenKinds<T>(
  cluster: KubeClient,
  kinds: readonly Resource[],
  use: (kubeconfig: string) => Promise<T>,
): Promise<T> {
  // Helm sends no token without TLS, so the path is the secret.
  const prefix = `/${randomUUID()}`;
  const server = createServer(({ method, url = '' }, response) => {
    const answer = (code: number, body: unknown): void =>
      void response.writeHead(code, { 'content-type': 'application/json' }).end(stringifyJson(body));
    if (method !== 'GET' || !url.startsWith(`${prefix}/`)) return answer(403, {});
    read(cluster, kinds, url.slice(prefix.length)).then(
      (body) => answer(200, body),
      (error: unknown) => {
        const { status: code = 502, reason = '' } = error instanceof ApiError ? error : {};
        answer(code, { apiVersion: 'v1', kind: 'Status', status: 'Failure', code, reason, message: messageOf(error) });
      },
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}${prefix}`;
    const context = { name: 'rukpak', context: { cluster: 'rukpak' } };
    const clusters = [{ name: 'rukpak', cluster: { server: address } }];
    return await use(
      JSON.stringify({ apiVersion: 'v1', kind: 'Config', clusters, contexts: [context], 'current-context': 'rukpak' }),
    );
  } finally {
    server.close().closeAllConnections();
  }
}

async function read(cluster: KubeClient, kinds: readonly Resource[], url: string): Promise<unknown> {
  const { pathname: path, searchParams } = new URL(url, 'http://localhost');
  const live = cluster.request({ method: 'GET', path, query: Object.fromEntries(searchParams) });
  if (path === '/apis') return withGroups(await live, kinds);
  const added = kinds.filter(({ apiVersion }) => path === `/apis/${apiVersion}`);
  if (added.length === 0) return live;
  const list = await live.catch((error: unknown) => {
    if (!hasStatus(error, 404)) throw error;
  });
  const resources = added.map(({ plural: name, kind, namespaced, verbs }) => ({ name, kind, namespaced, verbs }));
  const groupVersion = added[0]?.apiVersion;
  return {
    apiVersion: 'v1',
    kind: 'APIResourceList',
    groupVersion,
    resources: [...recordsAt(list, 'resources'), ...resources],
  };
}

function withGroups(list: unknown, kinds: readonly Resource[]): unknown {
  const groups = new Map(recordsAt(list, 'groups').map((group) => [group.name, group]));
  for (const groupVersion of new Set(kinds.map(({ apiVersion }) => apiVersion))) {
    const [name, version] = groupVersion.split('/');
    const group = groups.get(name) ?? { name, preferredVersion: { groupVersion, version } };
    const others = recordsAt(group, 'versions').filter((other) => other.version !== version);
    groups.set(name, { ...group, versions: [...others, { groupVersion, version }] });
  }
  return { apiVersion: 'v1', kind: 'APIGroupList', groups: [...groups.values()] };
}
