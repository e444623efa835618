import type { BundleSource } from '@rukpak/api';

import { readArchive } from '../archive/archive.js';
import { InvalidInput } from '../failure.js';
import { enforceLimit } from '../limits.js';
import {
  AUTH_TRUST_HINT,
  basicAuthorization,
  displayUrl,
  loginFor,
  loginHint,
  withoutLogin,
  withSpecLogin,
} from './credentials.js';
import type { Fetched, SourceContext } from './source.js';
import { isWebUrl, withWebClient } from './web-client.js';

export async function fetchHttp(source: NonNullable<BundleSource['http']>, context: SourceContext): Promise<Fetched> {
  const { bundle, references, limits, network, signal } = context;
  const url = parseUrl(withSpecLogin(source.url, bundle.spec.source.http?.url));
  const secret = source.auth?.secret?.name;
  const login = await loginFor(url, secret, references);

  const skipVerify = source.auth?.insecureSkipVerify;
  const options = { authorities: [network.extraCa], skipVerify, trustHint: AUTH_TRUST_HINT, signal };
  const files = await withWebClient(options, async (client) => {
    const response = await client.request(url, { authorization: login && basicAuthorization(login) });
    if (response.status !== 200) {
      const hint = [401, 403].includes(response.status) ? `: ${loginHint(secret, references)}` : '';
      throw new Error(`GET ${displayUrl(url)}: unexpected status "${response.statusLine}"${hint}`);
    }
    enforceLimit(limits, 'downloadBytes', Number(response.header('content-length') ?? 0));
    return readArchive(response.body, limits);
  });
  return { state: 'fetched', files, resolved: { type: 'http', http: { ...source, url: withoutLogin(source.url) } } };
}

function parseUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && isWebUrl(url)) return url;
  throw new InvalidInput('http.url must be a URL that begins with http:// or https://');
}
