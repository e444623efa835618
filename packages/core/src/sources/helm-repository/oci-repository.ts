import { isVersionTag } from '@rukpak/api/internal';

import { AUTH_TRUST_HINT, loginFor, loginHint, requireSecret } from '../credentials.js';
import { loadPullSecret, type PullSecret } from '../image/pull-secret.js';
import { nameOf } from '../image/reference.js';
import { Registry } from '../image/registry.js';
import type { FetchContext } from '../source.js';
import {
  parseChartReference,
  versionRequestOf,
  type ChartRepository,
  type HelmRepositorySource,
} from './chart-repository.js';

const tagOf = (version = ''): string => version.replaceAll('+', '_');

export const ociRepository: ChartRepository = {
  async lookUp(source, context) {
    const { version = '' } = source;
    const registry = await registryOf(source, context);
    if (!isVersionTag(version)) return registry.highest(versionRequestOf(source));
    // As for Helm, one version needs no right to list the tags.
    return registry
      .highest(versionRequestOf(source))
      .catch(async () => ({ version, revision: await registry.digestOf(tagOf(version)) }));
  },

  files: async (pin, context) =>
    (await registryOf(pin, context)).files(pin.digest?.toLowerCase() || tagOf(pin.version)),
};

export async function registryOf(source: HelmRepositorySource, context: FetchContext): Promise<Registry> {
  const { auth } = source;
  const repository = parseChartReference(source);
  const access = {
    repository,
    subject: `chart "oci://${nameOf(repository)}"`,
    secret: await loadSecret(auth?.secret?.name, repository.registry, context),
    loginHint: loginHint(undefined, context.references),
    skipVerify: auth?.insecureSkipVerify,
    trustHint: AUTH_TRUST_HINT,
  };
  return new Registry(access, context);
}

/** A pull Secret, or one with a login as for any other repository. */
async function loadSecret(
  name: string | undefined,
  registry: string,
  context: FetchContext,
): Promise<PullSecret | undefined> {
  const { references } = context;
  const data = name ? await requireSecret(references, name) : undefined;
  if (!data || data['.dockerconfigjson'] || data['.dockercfg']) return loadPullSecret(name, context);
  const login = await loginFor(new URL(`https://${registry}`), name, references);
  return { name: `${references.namespace}/${name}`, entries: { [registry]: login } };
}
