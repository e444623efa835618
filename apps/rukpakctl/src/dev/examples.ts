import { BUNDLE_DEPLOYMENT, findCondition, isCurrentlyTrue, type BundleDeployment } from '@rukpak/api';
import { isKind, refOf, type KubeObject } from '@rukpak/kube';
import { buildKustomization, outputOf, shippedPath, waitFor } from '@rukpak/local-cluster';
import type { LocalCluster, ProvisionerName } from '@rukpak/local-cluster';

const INSTALL_TIMEOUT_MS = 120_000;

export interface ExamplesReport {
  /** As `kubectl get` prints them. */
  table: string;
  /** One line for each example that is not installed. */
  problems: string[];
}

/** Installs one example for each provisioner. One that an earlier run installed stays as its user has left it. */
export async function installExamples(
  cluster: LocalCluster,
  formats: ProvisionerName[],
  signal: AbortSignal,
): Promise<ExamplesReport> {
  const { client, tools, kubeconfig, stateDirectory } = cluster;
  const kubectl = (...args: string[]): Promise<string> =>
    outputOf(tools.kubectl, [`--kubeconfig=${kubeconfig}`, `--cache-dir=${stateDirectory}/kubectl`, ...args], {
      signal,
    });

  const create = async (format: ProvisionerName): Promise<KubeObject[]> => {
    const directory = shippedPath('examples', format);
    const objects = await buildKustomization(tools.kubectl, directory);
    const deployments = objects.filter((object) => isKind(object, BUNDLE_DEPLOYMENT));
    const live = await Promise.all(deployments.map((deployment) => client.get(refOf(deployment))));
    // Through kubectl, so that the user's own `kubectl apply -k` later finds what it expects.
    if (live.includes(undefined)) await kubectl('apply', '--validate=false', '-k', directory);
    return deployments;
  };
  const names = (await Promise.all(formats.map(create))).flat().map(({ metadata }) => metadata.name);

  const read = async (): Promise<BundleDeployment[]> =>
    (await client.list<BundleDeployment>(BUNDLE_DEPLOYMENT)).filter(({ metadata }) => names.includes(metadata.name));
  const deadline = Date.now() + INSTALL_TIMEOUT_MS;
  const settled = async (): Promise<BundleDeployment[] | false> => {
    const deployments = await read();
    return (Date.now() > deadline || deployments.every(hasSettled)) && deployments;
  };
  const deployments = await waitFor('the examples', settled, { signal, timeoutMs: Infinity });
  return {
    table: await kubectl('get', 'bundledeployments', ...names),
    problems: deployments.filter((deployment) => !isCurrentlyTrue(deployment, 'Installed')).map(describeProblem),
  };
}

function failureOf(deployment: BundleDeployment): string | undefined {
  const conditions = [findCondition(deployment, 'HasValidBundle'), findCondition(deployment, 'Installed')];
  return conditions.find((condition) => condition?.status === 'False')?.message;
}

function hasSettled(deployment: BundleDeployment): boolean {
  const isUp = isCurrentlyTrue(deployment, 'Installed') && isCurrentlyTrue(deployment, 'Healthy');
  return isUp || findCondition(deployment, 'HasValidBundle')?.reason === 'BundleLoadFailed';
}

function describeProblem(deployment: BundleDeployment): string {
  const why = failureOf(deployment) ?? findCondition(deployment, 'Installed')?.message;
  return `${deployment.metadata.name} is not installed: ${why}`;
}
