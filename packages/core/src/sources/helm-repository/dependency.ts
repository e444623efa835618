import { Failure } from '@rukpak/kube';

import { InvalidInput } from '../../failure.js';
import type { Files } from '../../files.js';
import type { WantedChart } from '../../format.js';
import { AUTH_TRUST_HINT, loginHint } from '../credentials.js';
import { sideFetch } from '../side-fetch.js';
import type { FetchContext } from '../source.js';
import { parseWebUrl } from '../web-file.js';
import type { HelmRepositorySource } from './chart-repository.js';
import { ChartInRegistry, indexedRepository } from './indexed-repository.js';
import { ociRepository } from './oci-repository.js';

const TIME_SHARE = 0.75;

/** A chart that another one depends on, fetched as the helmRepository source would. */
export function fetchDependency({ repository, name, version }: WantedChart, outer: FetchContext): Promise<Files> {
  const source = { chart: name, version, ...accessTo(repository, outer) };
  const kind = /^oci:/i.test(repository) ? ociRepository : indexedRepository;
  return sideFetch(outer, TIME_SHARE, async (context) => {
    const offer = await kind.lookUp(source, context);
    return kind
      .files({ ...source, version: offer.version, digest: offer.revision }, context)
      .catch((error: unknown) => {
        // Large publishers have moved their charts to registries and left an index that points there. Helm follows it.
        const [, url, chart, tag] = /^(oci:\/\/.+)\/([^/:]+)(?::(.+))?$/.exec(addressIn(error)) ?? [];
        if (!url || !chart) throw error;
        return ociRepository.files({ chart, version: tag ?? offer.version, ...accessTo(url, context) }, context);
      });
  }).catch((error: unknown) => {
    throw Failure.from(error).reworded((message) => forDependency(message, outer));
  });
}

function addressIn(error: unknown): string {
  return error instanceof ChartInRegistry ? error.address : '';
}

/** The chart's author chooses the address, so the Bundle's login and TLS setting apply to its own server alone. */
function accessTo(repository: string, { bundle }: FetchContext): Pick<HelmRepositorySource, 'url' | 'auth'> {
  const { type, git, http, image } = bundle.spec.source;
  const isRegistry = /^oci:\/\//i.test(repository);
  if (isRegistry && repository.includes('@')) throw new InvalidInput('an oci:// repository takes no login or digest');
  // A pull Secret names the host of each of its entries.
  if (type === 'image') return { url: repository, auth: isRegistry ? pullSecretOf(image?.pullSecret) : undefined };

  const [address = '', auth] = type === 'git' ? [git?.repository, git?.auth] : [http?.url, http?.auth];
  const own = /^https?:\/\//i.test(address) && URL.canParse(address) ? new URL(address) : undefined;
  const url = parseWebUrl(repository.replace(/^oci:/i, own?.protocol ?? 'https:'), 'its repository');
  if (url.origin !== own?.origin || url.username || url.password) return { url: repository };
  if (isRegistry) return { url: repository, auth };
  return { url: Object.assign(url, { username: own.username, password: own.password }).href, auth };
}

function pullSecretOf(name: string | undefined): HelmRepositorySource['auth'] {
  return name ? { secret: { name } } : undefined;
}

/** The shared code names the fields of the helmRepository source, which a dependency does not have. */
function forDependency(message: string, { references }: FetchContext): string {
  return message
    .replaceAll(
      loginHint(undefined, references),
      "a dependency gets the Bundle's login only on the Bundle's own server",
    )
    .replaceAll(AUTH_TRUST_HINT, "add its authority to the provisioner's --bundle-ca-file")
    .replaceAll('gets the login only with helmRepository.passCredentials', 'does not get the login')
    .replaceAll('helmRepository.version', 'version')
    .replaceAll('helmRepository.url', 'its repository');
}
