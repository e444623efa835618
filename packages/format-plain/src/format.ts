import { REGISTRY_PROVISIONER } from '@rukpak/api';
import {
  concernsManifests,
  emptyFileWarnings,
  InvalidInput,
  manifestFiles,
  missingUnder,
  ParsedContent,
  readManifestDirectory,
  warningsOf,
  type Format,
} from '@rukpak/core';
import { dropStrayFields } from '@rukpak/core/internal';
import type { Manifest } from '@rukpak/kube';

import { requireCertManager, requireDefaultConversion } from './converted-bundle.js';

const NO_OBJECTS = 'invalid bundle: found zero objects: plain+v0 bundles are required to contain at least one object';

const unpacked = new ParsedContent<Manifest[]>();

export const plainFormat: Format = {
  name: 'plain+v0',
  alsoInstalls: [REGISTRY_PROVISIONER],
  reads: concernsManifests,
  checksMissing: true,

  async unpack(files, context) {
    // An empty directory leaves no trace among the files, so both of RukPak's messages may be the right one.
    if (files.size === 0 && missingUnder(files, 'manifests').length === 0) {
      throw new InvalidInput(`${NO_OBJECTS} (readdir manifests: file does not exist, or is empty)`);
    }
    const content = manifestFiles(files);
    const manifests = await readManifestDirectory(content, context);
    if (manifests.length === 0) throw new InvalidInput(NO_OBJECTS);
    return unpacked.keep(content, manifests);
  },

  async render(input, context) {
    const isConverted = input.bundleClass === REGISTRY_PROVISIONER;
    if (isConverted) requireDefaultConversion(input);
    const manifests = unpacked.take(input.content) ?? (await readManifestDirectory(input.content, context));
    const objects = manifests.map(({ object }) => object);
    const rendering = {
      namespace: input.installNamespace ?? input.systemNamespace,
      objects,
      origins: new Map(manifests.map(({ object, origin }) => [object, origin])),
      warnings: [...emptyFileWarnings(input.content), ...warningsOf(manifests)],
    };
    if (!isConverted || !input.cluster) return rendering;
    await requireCertManager(objects, input.cluster);
    return dropStrayFields(rendering, input.cluster);
  },
};
