import { STATUS_CODES } from 'node:http';
import { rootCertificates } from 'node:tls';

import { messageOf } from '@rukpak/kube';
import { Client, ProxyAgent, type Dispatcher } from 'undici';

import { CutOff, type ByteStream } from '../archive/byte-stream.js';
import { displayUrl } from './credentials.js';
import { proxyFor } from './proxy.js';

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

export class UntrustedCertificate extends Error {}

export interface WebOptions {
  /** PEM authorities to trust besides the system's. */
  authorities: (string | undefined)[];
  skipVerify?: boolean;
  /** What to do about a certificate that is not trusted. */
  trustHint: string;
  signal: AbortSignal;
}

export interface WebRequest {
  accept?: string;
  /** Sent to the first origin only. */
  authorization?: string;
  /** Makes it a POST, which follows no redirect. */
  form?: Record<string, string>;
}

export interface WebResponse {
  /** After redirects. */
  url: URL;
  status: number;
  /** Such as `404 Not Found`. */
  statusLine: string;
  header(name: string): string | undefined;
  body: ByteStream;
  discard(): Promise<void>;
}

/** Runs the requests of one fetch. No connection outlives it or its signal. */
export async function withWebClient<T>(options: WebOptions, use: (client: WebClient) => Promise<T>): Promise<T> {
  const client = new WebClient(options);
  const close = (): void => client.close();
  options.signal.addEventListener('abort', close);
  try {
    return await use(client);
  } finally {
    options.signal.removeEventListener('abort', close);
    close();
  }
}

export class WebClient {
  readonly #options: WebOptions;
  readonly #dispatchers = new Map<string, Dispatcher>();

  constructor(options: WebOptions) {
    this.#options = options;
  }

  async request(first: URL, request: WebRequest = {}): Promise<WebResponse> {
    let url = first;
    let { authorization } = request;
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const response = await this.#send(url, { ...request, authorization });
      const location = response.header('location');
      if (!REDIRECTS.includes(response.status) || !location || request.form) return response;
      await response.discard();
      const next = URL.canParse(location, url.href) ? new URL(location, url) : undefined;
      if (!next || !isWebUrl(next)) throw new Error(`GET ${displayUrl(url)}: redirected to no http or https URL`);
      if (next.origin !== first.origin) authorization = undefined;
      url = next;
    }
    throw new Error(`GET ${displayUrl(first)}: stopped after ${MAX_REDIRECTS} redirects`);
  }

  close(): void {
    for (const dispatcher of this.#dispatchers.values()) void dispatcher.destroy();
    this.#dispatchers.clear();
  }

  async #send(url: URL, { accept, authorization, form }: WebRequest): Promise<WebResponse> {
    this.#options.signal.throwIfAborted();
    const method = form ? 'POST' : 'GET';
    const what = `${method} ${displayUrl(url)}`;
    try {
      const { statusCode, headers, body } = await this.#dispatcher(url).request({
        origin: url.origin,
        path: url.pathname + url.search,
        method,
        headers: {
          'user-agent': 'rukpak-ts',
          accept,
          authorization,
          'content-type': form && 'application/x-www-form-urlencoded',
        },
        body: form && new URLSearchParams(form).toString(),
        // The fetch has one deadline for everything.
        headersTimeout: 0,
        bodyTimeout: 0,
      });
      // A body that nobody reads fails when its connection is closed.
      body.on('error', () => undefined);
      return {
        url,
        status: statusCode,
        statusLine: `${statusCode} ${STATUS_CODES[statusCode] ?? ''}`.trim(),
        header: (name) => [headers[name] ?? []].flat().join(', ') || undefined,
        body: download(body, what),
        discard: () => body.dump(),
      };
    } catch (error) {
      const message = `${what}: ${messageOf(error).trim()}`;
      if (/CERT|UNABLE_TO_VERIFY/.test((error as NodeJS.ErrnoException).code ?? '')) {
        throw new UntrustedCertificate(`${message}: ${this.#options.trustHint}`, { cause: error });
      }
      throw new Error(message, { cause: error });
    }
  }

  #dispatcher(url: URL): Dispatcher {
    let dispatcher = this.#dispatchers.get(url.origin);
    if (!dispatcher) {
      const extra = this.#options.authorities.filter((pem): pem is string => Boolean(pem));
      const ca = extra.length > 0 ? [...rootCertificates, ...extra] : undefined;
      const tls = { ca, rejectUnauthorized: !this.#options.skipVerify };
      const uri = proxyFor(url);
      dispatcher = uri
        ? // Proxies commonly allow CONNECT to port 443 only, so plain HTTP is not tunnelled.
          new ProxyAgent({ uri, requestTls: tls, proxyTls: { ca }, proxyTunnel: false })
        : new Client(url.origin, { connect: tls });
      this.#dispatchers.set(url.origin, dispatcher);
    }
    return dispatcher;
  }
}

export function isWebUrl({ protocol }: URL): boolean {
  return protocol === 'http:' || protocol === 'https:';
}

async function* download(body: ByteStream, what: string): ByteStream {
  try {
    yield* body;
  } catch (error) {
    throw new CutOff(`${what}: the download was cut off: ${messageOf(error)}`, { cause: error });
  }
}
