import { fieldAt, recordsAt } from '@rukpak/kube';

import { collect, metered } from '../../archive/byte-stream.js';
import { basicAuthorization, displayUrl } from '../credentials.js';
import { isLoopback } from '../proxy.js';
import { UntrustedCertificate, type WebClient, type WebResponse } from '../web-client.js';
import type { RegistryCredentials } from './pull-secret.js';
import { parseQuietly } from './quiet-json.js';
import { DOCKER_HUB, type Repository } from './reference.js';

const MAX_DOCUMENT_BYTES = 4 * 1024 * 1024;
const MAX_ANSWER_LENGTH = 500;

/** Requests to one repository: finds the scheme, answers challenges, and words the registry's refusals. */
export class RegistrySession {
  readonly #client: WebClient;
  readonly #repository: Repository;
  readonly #credentials: RegistryCredentials;
  readonly #plainHttpRegistries: string[];
  #origin?: string;
  #authorization?: string;

  constructor(client: WebClient, repository: Repository, credentials: RegistryCredentials, plainHttp: string[]) {
    this.#client = client;
    this.#repository = repository;
    this.#credentials = credentials;
    this.#plainHttpRegistries = plainHttp;
  }

  /** Resolves with a 200 only. `resource` is `manifests/<version>` or `blobs/<digest>`. */
  async get(resource: string, accept?: string): Promise<WebResponse> {
    const path = `/v2/${this.#repository.path}/${resource}`;
    let response = await this.#send(path, accept);
    // Also in mid-pull, when a token has expired. A server that we were redirected to gets no answer.
    if (response.status === 401 && response.url.origin === this.#origin) {
      const authorization = await this.#answer(response.header('www-authenticate') ?? '');
      if (authorization) {
        this.#authorization = authorization;
        await response.discard();
        response = await this.#send(path, accept);
      }
    }
    if (response.status !== 200) throw await this.#refusal(`GET ${this.#origin}${path}`, response);
    return response;
  }

  async #send(path: string, accept?: string): Promise<WebResponse> {
    const request = { accept, authorization: this.#authorization };
    if (this.#origin) return this.#client.request(new URL(this.#origin + path), request);

    const { registry } = this.#repository;
    const host = registry === DOCKER_HUB ? 'registry-1.docker.io' : registry;
    const [secure, plain] = [new URL(`https://${host}${path}`), new URL(`http://${host}${path}`)];
    try {
      this.#origin = secure.origin;
      return await this.#client.request(secure, request);
    } catch (error) {
      if (error instanceof UntrustedCertificate) throw error;
      if (!this.#allowsPlainHttp(plain)) throw withPlainHttpHint(error, registry);
      this.#origin = plain.origin;
      return this.#client.request(plain, request);
    }
  }

  #allowsPlainHttp(url: URL): boolean {
    const listed = this.#plainHttpRegistries.map((host) => host.toLowerCase().replace(/:80$/, ''));
    return url.protocol === 'http:' && (isLoopback(url) || listed.includes(url.host));
  }

  async #answer(challenge: string): Promise<string | undefined> {
    const { login, registryToken } = this.#credentials;
    const bearer = /(?:^|,)\s*Bearer\s+(.*)/i.exec(challenge)?.[1];
    if (bearer === undefined) return login && basicAuthorization(login);
    return `Bearer ${registryToken ?? (await this.#token(parametersOf(bearer)))}`;
  }

  async #token(challenge: Map<string, string>): Promise<string> {
    const { login, identityToken } = this.#credentials;
    const realm = challenge.get('realm') ?? '';
    const url = URL.canParse(realm) ? new URL(realm) : undefined;
    const downgraded = url?.protocol !== 'https:' && this.#origin?.startsWith('https:');
    if (!url || downgraded || (url.protocol !== 'https:' && !this.#allowsPlainHttp(url))) {
      throw new Error(`registry ${this.#repository.registry} names a token server that is not an https URL`);
    }
    const service = challenge.get('service');
    const wanted = {
      ...(service && { service }),
      scope: challenge.get('scope') ?? `repository:${this.#repository.path}:pull`,
    };
    const what = `get a token from ${displayUrl(url)}`;

    let response: WebResponse;
    if (identityToken) {
      const form = { ...wanted, grant_type: 'refresh_token', refresh_token: identityToken, client_id: 'rukpak-ts' };
      response = await this.#client.request(url, { form });
    } else {
      for (const [name, value] of Object.entries(wanted)) url.searchParams.set(name, value);
      response = await this.#client.request(url, { authorization: login && basicAuthorization(login) });
    }
    if (response.status !== 200) throw await this.#refusal(what, response);
    const answer = parseQuietly(await readDocument(response));
    const token = fieldAt(answer, 'token') || fieldAt(answer, 'access_token');
    if (typeof token !== 'string') throw new Error(`${what}: the answer holds no token`);
    return token;
  }

  async #refusal(what: string, response: WebResponse): Promise<Error> {
    const body = parseQuietly(await readDocument(response).catch(() => undefined));
    let answer = recordsAt(body, 'errors')
      .map(({ code, message }) => [code, message].filter((part) => typeof part === 'string').join(': '))
      .join('; ');
    const { login, identityToken, registryToken, hint } = this.#credentials;
    const sent = [login && basicAuthorization(login), this.#authorization].map((header) => header?.split(' ')[1]);
    for (const secret of [...sent, login?.password, identityToken, registryToken]) {
      if (secret) answer = answer.replaceAll(secret, '[redacted]');
    }
    const parts = [what, response.statusLine, answer.slice(0, MAX_ANSWER_LENGTH)];
    return new Error([...parts, [401, 403].includes(response.status) && hint].filter(Boolean).join(': '));
  }
}

/** A manifest, token or error: small, whatever the server sends. */
export function readDocument({ url, body }: WebResponse): Promise<Buffer> {
  return collect(
    metered(body, (total) => {
      if (total > MAX_DOCUMENT_BYTES) throw new Error(`GET ${displayUrl(url)}: the answer is larger than 4 MiB`);
    }),
  );
}

function parametersOf(challenge: string): Map<string, string> {
  const parameters = new Map<string, string>();
  for (const [, name = '', inQuotes, bare = ''] of challenge.matchAll(/\b(\w+)=(?:"((?:[^"\\]|\\.)*)"|([^\s,]*))/g)) {
    // A second challenge in the same header has a realm of its own.
    if (!parameters.has(name.toLowerCase()))
      parameters.set(name.toLowerCase(), inQuotes?.replace(/\\(.)/g, '$1') ?? bare);
  }
  return parameters;
}

function withPlainHttpHint(error: unknown, registry: string): unknown {
  const code = String(fieldAt(error, 'cause', 'code'));
  if (!/^(ERR_SSL_WRONG_VERSION_NUMBER|ERR_SSL_PACKET_LENGTH_TOO_LONG|EPROTO)$/.test(code)) return error;
  const remedy = `if it has no TLS, start the provisioner with --plain-http-registry ${registry}`;
  return new Error(`registry ${registry} did not answer the TLS handshake: ${remedy}`, { cause: error });
}
