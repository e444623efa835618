import { BUNDLE, BUNDLE_DEPLOYMENT, FORMAT_NAMES, type Bundle, type BundleDeployment } from '@rukpak/api';
import type { ChunkStore } from '@rukpak/core';
import type { KubeClient, KubeObject } from '@rukpak/kube';

/** One change. Steps are derived from the cluster as it is, so a second run plans only what the first left undone. */
export interface Step {
  /** Imperative, such as `delete Service rukpak-system/core`. */
  description: string;
  run(): Promise<unknown>;
}

export interface MigrateOptions {
  dryRun?: boolean;
  uploadsFrom?: string;
  abandonUploads?: boolean;
  skip?: string[];
  /** In milliseconds. */
  timeout: number;
  systemNamespace: string;
}

export interface Migration {
  client: KubeClient;
  store: ChunkStore;
  options: MigrateOptions;
  warn(text: string): void;
}

export interface Resources {
  deployments: BundleDeployment[];
  bundles: Bundle[];
}

/** The deployments and Bundles of our classes. */
export async function readResources({ client, options, warn }: Migration): Promise<Resources> {
  const [deployments, bundles] = await Promise.all([
    client.list<BundleDeployment>(BUNDLE_DEPLOYMENT),
    client.list<Bundle>(BUNDLE),
  ]);
  for (const name of options.skip ?? []) {
    if (!deployments.some(({ metadata }) => metadata.name === name))
      throw new Error(`--skip names "${name}", but there is no such BundleDeployment`);
  }
  for (const { metadata, spec } of deployments.filter((deployment) => !hasOurClass(deployment))) {
    // Early releases spelled classes like core.rukpak.io/plain, which today's CRDs can neither serve nor change.
    if (spec.provisionerClassName.includes('/')) {
      throw new Error(
        `BundleDeployment "${metadata.name}" has the class ${spec.provisionerClassName}, which is no longer valid: ` +
          'change it and the class of its template to a name like core-rukpak-io-plain first',
      );
    }
    warn(`BundleDeployment "${metadata.name}" is left alone: ${spec.provisionerClassName} is another provisioner`);
  }
  return {
    deployments: deployments
      .filter(hasOurClass)
      .filter(({ metadata }) => !metadata.deletionTimestamp && !options.skip?.includes(metadata.name)),
    bundles: bundles.filter(hasOurClass),
  };
}

function hasOurClass({ spec }: Bundle | BundleDeployment): boolean {
  return Object.hasOwn(FORMAT_NAMES, spec.provisionerClassName);
}

/** Whether one of our provisioners has written its status, which each does under its ID. */
export function isClaimed(resource: Bundle | BundleDeployment): boolean {
  const { managedFields = [] } = (resource as KubeObject).metadata;
  return managedFields.some(({ manager }) => manager === resource.spec.provisionerClassName);
}
