import { chmod, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import { SYSTEM_NAMESPACE } from '@rukpak/api';
import { fieldAt, recordsAt } from '@rukpak/kube';
import { buildKustomization, LOOPBACK, serviceAccountToken, shippedPath } from '@rukpak/local-cluster';
import type { LocalCluster, ProvisionerName } from '@rukpak/local-cluster';

// Where the image's /var/run leads. Given the link, buildah's chroot would follow it out to this machine's /run.
const ACCOUNT_MOUNT = '/run/secrets/kubernetes.io/serviceaccount';

export interface PodSetup {
  /** For `buildah run`: the environment and the volumes. */
  flags: string[];
  args: string[];
}

/** What a kubelet would give the container of the provisioner's shipped Deployment. */
export async function preparePod(cluster: LocalCluster, name: ProvisionerName, scratch: string): Promise<PodSetup> {
  const objects = await buildKustomization(cluster.tools.kubectl, shippedPath('deploy', 'provisioners', name));
  const pod = fieldAt(
    objects.find(({ kind }) => kind === 'Deployment'),
    'spec',
    'template',
    'spec',
  );
  const [container] = recordsAt(pod, 'containers');

  const fields: Record<string, string> = { 'metadata.name': `${name}-0`, 'metadata.namespace': SYSTEM_NAMESPACE };
  const { hostname, port } = new URL(cluster.server);
  const env: Record<string, unknown> = { KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port };
  for (const entry of recordsAt(container, 'env')) {
    env[String(entry.name)] = entry.value ?? fields[String(fieldAt(entry, 'valueFrom', 'fieldRef', 'fieldPath'))];
  }

  const token = await serviceAccountToken(cluster.client, SYSTEM_NAMESPACE, String(fieldAt(pod, 'serviceAccountName')));
  const account = join(scratch, `${name}-account`);
  await mkdir(account);
  for (const [file, content] of Object.entries({ token, 'ca.crt': cluster.ca, namespace: SYSTEM_NAMESPACE })) {
    await writeFile(join(account, file), content);
  }
  const volumes = [`${account}:${ACCOUNT_MOUNT}`];
  for (const mount of recordsAt(container, 'volumeMounts')) {
    const directory = join(scratch, `${name}-${mount.name}`);
    await mkdir(directory);
    await chmod(directory, mount.readOnly ? 0o555 : 0o777);
    volumes.push(`${directory}:${mount.mountPath}`);
  }

  const expand = (arg: string): string =>
    arg.replace(/\$\((\w+)\)/g, (whole, key: string) => String(env[key] ?? whole));
  return {
    flags: [
      ...Object.entries(env).map(([key, value]) => `--env=${key}=${value}`),
      ...volumes.map((volume) => `--volume=${volume}`),
    ],
    args: [
      ...(fieldAt(container, 'args') as string[]).map(expand),
      // A chroot shares the machine's network, where the manifest's ports would be open to everyone.
      ...['http', 'health-probe', 'metrics', 'hooks'].map((listener) => `--${listener}-bind-address=${LOOPBACK}:0`),
    ],
  };
}
