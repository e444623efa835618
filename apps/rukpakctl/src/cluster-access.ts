import { connect, type ConnectionOptions, type KubeClient } from '@rukpak/kube';
import type { Command } from 'commander';

/** Runs `use` against the cluster that `--kubeconfig` and `--context` choose, and closes the connection. */
export async function withCluster<T>(command: Command, use: (client: KubeClient) => Promise<T>): Promise<T> {
  const { kubeconfig, context } = command.optsWithGlobals<ConnectionOptions>();
  const client = connect({ kubeconfig, context, userAgent: 'rukpakctl' });
  try {
    return await use(client);
  } finally {
    await client.close();
  }
}
