import { isAbsolute, join, relative } from 'node:path';

import { shippedPath, type LocalCluster, type ProvisionerName } from '@rukpak/local-cluster';

export const SIMULATION_NOTICE =
  'The control plane is real, but no container runs: a simulator marks Pods ready and Jobs complete.';

function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

function shortPath(path: string): string {
  const fromHere = relative('.', path);
  return shellWord(fromHere.startsWith('..') || isAbsolute(fromHere) ? path : fromHere);
}

/** Commands to paste into another terminal. */
export function nextSteps(cluster: LocalCluster, format: ProvisionerName, examplesInstalled: boolean): string {
  const example = shippedPath('examples', format);
  const steps = [
    `export KUBECONFIG=${shellWord(cluster.kubeconfig)} PATH=${shellWord(cluster.binDirectory)}:"$PATH"`,
    ...(examplesInstalled ? [] : [`kubectl apply -k ${shortPath(example)}`]),
    'kubectl get bundledeployments',
    '# Delete an installed object, and see it come back:',
    `kubectl -n hello-${format} delete deployments --all && kubectl -n hello-${format} get deployments --watch`,
    `# Edit a file in ${shortPath(join(example, 'bundle'))}, then upgrade:`,
    `kubectl apply -k ${shortPath(example)}`,
    `tail -f ${shortPath(join(cluster.dir, `${format}.log`))}`,
  ];
  return `\nIn another terminal, try:\n\n${steps.map((step) => `  ${step}\n`).join('')}\nPress Ctrl-C to stop. The cluster keeps its data.`;
}
