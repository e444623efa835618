import { REGISTRY_PROVISIONER } from '@rukpak/api';
import {
  concernsManifests,
  InvalidInput,
  manifestFiles,
  ParsedContent,
  readManifestDirectory,
  REGISTRY_LAYOUT,
  warningsOf,
  type Format,
  type RenderInput,
} from '@rukpak/core';
import { isRecord, type Manifest } from '@rukpak/kube';

const unpacked = new ParsedContent<Manifest[]>();

export const plainFormat: Format = {
  name: 'plain+v0',
  alsoInstalls: [REGISTRY_PROVISIONER],
  reads: concernsManifests,

  async unpack(files, context) {
    const content = manifestFiles(files);
    const manifests = await readManifestDirectory(content, context);
    if (manifests.length === 0) {
      throw new InvalidInput(
        'invalid bundle: found zero objects: plain+v0 bundles are required to contain at least one object',
      );
    }
    return unpacked.keep(content, manifests);
  },

  async render(input, context) {
    if (input.bundleClass === REGISTRY_PROVISIONER) requireDefaultConversion(input);
    const manifests = unpacked.take(input.content) ?? (await readManifestDirectory(input.content, context));
    return {
      namespace: input.installNamespace ?? input.systemNamespace,
      objects: manifests.map(({ object }) => object),
      origins: new Map(manifests.map(({ object, origin }) => [object, origin])),
      warnings: warningsOf(manifests),
    };
  },
};

/** A registry+v1 Bundle is converted when it unpacks, before any deployment's settings are known. */
function requireDefaultConversion(input: RenderInput): void {
  const obstacle = obstacleOf(input);
  if (obstacle === undefined) return;
  throw new InvalidInput(
    `${obstacle}. A plain deployment installs a registry+v1 bundle with default settings only: create the deployment with spec.provisionerClassName ${REGISTRY_PROVISIONER} instead`,
  );
}

function obstacleOf({ content, config, installNamespace }: RenderInput): string | undefined {
  if (installNamespace !== undefined) return 'spec.installNamespace is set';
  if (isRecord(config) && Object.keys(config).length > 0) return 'spec.config is set';
  return content.get(REGISTRY_LAYOUT.reason)?.toString().trim();
}
