import {
  concernsManifests,
  enforceLimit,
  filesUnder,
  InvalidInput,
  isStray,
  manifestFiles,
  missingUnder,
  ParsedContent,
  refuseMissing,
  REGISTRY_LAYOUT,
  type Files,
  type Format,
  type Limits,
} from '@rukpak/core';
import { fieldAt, recordsAt, stringifyJson, type KubeObject } from '@rukpak/kube';

import { fillCertificates, VALIDITY_FLAG, type ServingCertificate } from './builtin-certificates.js';
import { readBundle, type RegistryBundle } from './bundle.js';
import { parseConfig, type RegistryConfig } from './config.js';
import { convert } from './convert.js';
import { convertKnownFields } from './known-fields.js';
import { SUGGESTED_NAMESPACE, place } from './placement.js';

/** The conversion is served to every reader of the Bundle, so it must not depend on a key of ours. */
const DEFAULT_CONVERSION = parseConfig({ certificateProvider: 'cert-manager' });

const unpacked = new ParsedContent<RegistryBundle>();

export const registryFormat: Format<RegistryConfig, ServingCertificate[]> = {
  name: 'registry+v1',
  flags: [VALIDITY_FLAG],
  reads: (path) => concernsManifests(path) || isMetadata(path),
  checksMissing: true,

  async unpack(files, context) {
    refuseMissing(missingUnder(files, 'metadata').filter(({ path }) => !isStray(path)));
    const original: Files = new Map([...manifestFiles(files), ...[...files].filter(([path]) => isMetadata(path))]);
    const bundle = await readBundle(original, context);
    const content = new Map([...original].map(([path, bytes]) => [`${REGISTRY_LAYOUT.original}/${path}`, bytes]));
    content.set(...defaultConversion(bundle, context.limits));
    return unpacked.keep(content, bundle);
  },

  resolveConfig: async (config) => parseConfig(config),

  async render({ content, config, installNamespace, cluster }, context) {
    const bundle = unpacked.take(content) ?? (await readBundle(filesUnder(content, REGISTRY_LAYOUT.original), context));
    if (!cluster) return convert(bundle, config, installNamespace);
    return convertKnownFields(bundle, cluster, (known) => convert(known, config, installNamespace));
  },

  supplement: fillCertificates,
  supplementIsStable: true,

  async identify(content, context) {
    const { packageName, operator, crds } = await readBundle(filesUnder(content, REGISTRY_LAYOUT.original), context);
    const aggregated = operator.apiServices.map(({ group, version, kind }) => `${group}/${version}/${String(kind)}`);
    const provides = [...crds.flatMap(({ object }) => apisDefinedBy(object)), ...aggregated];
    return { package: packageName, name: operator.name, version: operator.version ?? '', provides };
  },

  checkPlacement({ package: packageName, installModes, suggestedNamespace }, { config, installNamespace }) {
    const operator = { installModes, annotations: { [SUGGESTED_NAMESPACE]: suggestedNamespace } };
    place({ packageName, operator }, installNamespace, parseConfig(config).watchNamespaces);
  },
};

function apisDefinedBy(crd: KubeObject): string[] {
  const [group, kind] = [fieldAt(crd, 'spec', 'group'), fieldAt(crd, 'spec', 'names', 'kind')].map(String);
  const served = recordsAt(crd, 'spec', 'versions').filter(({ served: isServed }) => isServed !== false);
  return served.map(({ name }) => `${group}/${String(name)}/${kind}`);
}

function isMetadata(path: string): boolean {
  return path.startsWith('metadata/') && !isStray(path);
}

/** What a plain deployment installs, or why it cannot. */
function defaultConversion(bundle: RegistryBundle, limits: Limits): [path: string, content: Buffer] {
  try {
    const { objects } = convert(bundle, DEFAULT_CONVERSION);
    enforceLimit(limits, 'objects', objects.length);
    // JSON is YAML too, and many times quicker to write and to read.
    const stream = objects.map((object) => `---\n${stringifyJson(object)}\n`).join('');
    return [REGISTRY_LAYOUT.conversion, Buffer.from(stream)];
  } catch (error) {
    if (!(error instanceof InvalidInput)) throw error;
    return [REGISTRY_LAYOUT.reason, Buffer.from(`convert registry+v1 bundle to plain+v0 bundle: ${error.message}\n`)];
  }
}
