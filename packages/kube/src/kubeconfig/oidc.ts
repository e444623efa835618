import { readFile, writeFile } from 'node:fs/promises';

import { parseDocument } from 'yaml';

import { messageOf } from '../errors.js';
import { proxyFor } from '../network/proxy.js';
import { dispatcherFor } from '../network/route.js';
import { fieldAt, recordsAt } from '../objects.js';
import type { Credentials } from './credentials.js';
import { contentOf, textOf, type Entry } from './files.js';

const SETTINGS = ['auth-provider', 'config'];
const EXPIRY_MARGIN_MS = 10_000;
const TIMEOUT_MS = 30_000;

/** The ID token of kubectl's `oidc` auth provider, renewed if it has expired. */
export async function oidcCredentials(user: Entry): Promise<Credentials> {
  const stored = textOf(user, ...SETTINGS, 'id-token');
  const token =
    stored && expiryOf(stored) > Date.now()
      ? stored
      : await renew(user).catch((cause: unknown) => {
          throw new Error(`cannot renew the id-token of user "${user.name}" in ${user.file}: ${messageOf(cause)}`, {
            cause,
          });
        });
  return { authorization: `Bearer ${token}`, expiresAt: expiryOf(token) };
}

async function renew(user: Entry): Promise<string> {
  const [issuer, id = '', secret, refreshToken] = ['idp-issuer-url', 'client-id', 'client-secret', 'refresh-token'].map(
    (name) => textOf(user, ...SETTINGS, name),
  );
  if (!issuer || !refreshToken) throw new Error('it has no idp-issuer-url or no refresh-token: log in again');
  const ca = contentOf(user, ...SETTINGS, 'idp-certificate-authority');
  const provider = await ask(new URL(`${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`), ca);
  const endpoint = new URL(String(fieldAt(provider, 'token_endpoint')));

  // Providers differ in where they take the client's secret, so kubectl tries both places.
  const form = { grant_type: 'refresh_token', refresh_token: refreshToken };
  const login = Buffer.from([id, secret ?? ''].map(encodeURIComponent).join(':')).toString('base64');
  const answer = await ask(endpoint, ca, form, `Basic ${login}`).catch(() =>
    ask(endpoint, ca, { ...form, client_id: id, ...(secret && { client_secret: secret }) }),
  );
  const token = fieldAt(answer, 'id_token');
  if (typeof token !== 'string')
    throw new Error(`${endpoint.host} gave no id_token: log in again, with the scope openid`);
  await store(user, { 'id-token': token, 'refresh-token': fieldAt(answer, 'refresh_token') || refreshToken });
  return token;
}

async function ask(url: URL, ca?: string, form?: Record<string, string>, authorization?: string): Promise<unknown> {
  const dispatcher = dispatcherFor({ url, proxy: proxyFor(url), tls: { ca } });
  try {
    const { statusCode, body } = await dispatcher.request({
      origin: url.origin,
      path: url.pathname + url.search,
      method: form ? 'POST' : 'GET',
      headers: { authorization, 'content-type': form && 'application/x-www-form-urlencoded' },
      body: form && new URLSearchParams(form).toString(),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    // The parser's own message could quote a token.
    const answer: unknown = await body.json().catch(() => undefined);
    if (statusCode !== 200 || !answer) throw new Error(`${url.host} answered ${statusCode}: log in again`);
    return answer;
  } finally {
    await dispatcher.destroy();
  }
}

/** A refresh token may be good for one use only, so without this the user's kubectl would be logged out. */
async function store({ file, name }: Entry, settings: Record<string, unknown>): Promise<void> {
  const document = parseDocument(await readFile(file, 'utf8'));
  const index = recordsAt(document.toJS(), 'users').findIndex((user) => user.name === name);
  for (const [key, value] of Object.entries(settings))
    document.setIn(['users', index, 'user', ...SETTINGS, key], value);
  await writeFile(file, document.toString({ lineWidth: 0 }));
}

function expiryOf(token: string): number {
  try {
    const claims: unknown = JSON.parse(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString());
    return Number(fieldAt(claims, 'exp') ?? 0) * 1000 - EXPIRY_MARGIN_MS;
  } catch {
    return 0;
  }
}
