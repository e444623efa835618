import { REGISTRY_PROVISIONER, type BundleSource } from '@rukpak/api';

import { InvalidInput } from '../failure.js';
import { configMapsSource } from './config-maps/config-maps.js';
import { httpSource } from './http/http.js';
import type { FetchContext, IndirectSource, Source } from './source.js';
import { uploadSource } from './upload/upload.js';

type SourceType = Exclude<keyof BundleSource, 'type'>;
export type SourceKind<Spec = unknown> = Source<Spec> | IndirectSource<Spec>;

/** The larger ones are loaded on first use, so that a provisioner that never needs them does not hold them. */
const SOURCES: {
  [Type in SourceType]: (context: FetchContext) => Promise<SourceKind<NonNullable<BundleSource[Type]>>>;
} = {
  image: async () => (await import('./image/image.js')).imageSource,
  git: async () => (await import('./git/git.js')).gitSource,
  http: async () => httpSource,
  helmRepository: async () => (await import('./helm-repository/helm-repository.js')).helmRepositorySource,
  async catalog({ catalogs }) {
    if (catalogs) return (await catalogs()).source;
    throw new InvalidInput(`only ${REGISTRY_PROVISIONER} reads catalogs: set both provisionerClassName fields to it`);
  },
  configMaps: async () => configMapsSource,
  upload: async () => uploadSource,
};

/** The implementation that `source.type` names, and the member of `source` that it reads. */
export async function kindOf(
  source: BundleSource,
  context: FetchContext,
): Promise<{ kind: SourceKind; spec: unknown }> {
  const { type } = source;
  if (!isSourceType(type)) {
    const types = Object.keys(SOURCES);
    throw new InvalidInput(
      `source type "${type}" not supported: use ${types.slice(0, -1).join(', ')} or ${types.at(-1)}`,
    );
  }
  const kind: SourceKind = await SOURCES[type](context);
  const spec = source[type] ?? ('defaultSpec' in kind ? kind.defaultSpec : undefined);
  if (!spec) throw new InvalidInput(`bundle.spec.source.${type} must be set for source type "${type}"`);
  return { kind, spec };
}

function isSourceType(type: string): type is SourceType {
  return Object.hasOwn(SOURCES, type);
}
