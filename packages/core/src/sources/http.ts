import type { BundleSource } from '@rukpak/api';

import { readArchive } from '../archive/archive.js';
import { InvalidInput } from '../failure.js';
import { enforceLimit } from '../limits.js';
import { basicAuthorization, displayUrl, loginFor, loginHint, withoutLogin } from './credentials.js';
import type { Fetched, SourceContext } from './source.js';
import { isWebUrl, withWebClient } from './web-client.js';

const TRUST_HINT = "add its authority to the provisioner's --bundle-ca-file, or set auth.insecureSkipVerify";

export async function fetchHttp(source: NonNullable<BundleSource['http']>, context: SourceContext): Promise<Fetched> {
  const { bundle, references, limits, network, signal } = context;
  // A resolved source has lost the login that the spec's URL may hold.
  const written = bundle.spec.source.http?.url;
  const url = parseUrl(written && withoutLogin(written) === source.url ? written : source.url);
  const secret = source.auth?.secret?.name;
  const login = await loginFor(url, secret, references);

  const skipVerify = source.auth?.insecureSkipVerify;
  const options = { authorities: [network.extraCa], skipVerify, trustHint: TRUST_HINT, signal };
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
