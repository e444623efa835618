import { createHash } from 'node:crypto';
import type { RequestListener } from 'node:http';
import { text } from 'node:stream/consumers';

import { BASIC, LOGIN } from './loopback-server.js';

const OCI_LAYER = 'application/vnd.oci.image.layer.v1.tar+gzip';
export const REFRESH_TOKEN = 'refresh-token-value';

export interface Stored {
  digest: string;
  size: number;
}

/** A registry that holds whatever it is given, which a real one would refuse. All repositories share its content. */
export class MockRegistry {
  /** By digest or tag. */
  readonly content = new Map<string, Buffer>();

  readonly handler: RequestListener = ({ url = '' }, response) => {
    const bytes = this.content.get(url.slice(url.lastIndexOf('/') + 1));
    if (bytes) response.end(bytes);
    else response.writeHead(404).end('{"errors":[{"code":"MANIFEST_UNKNOWN","message":"manifest unknown"}]}');
  };

  blob(bytes: Buffer): Stored {
    const digest = `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
    this.content.set(digest, bytes);
    return { digest, size: bytes.length };
  }

  manifest(tag: string, fields: object): Stored {
    const bytes = Buffer.from(JSON.stringify({ schemaVersion: 2, ...fields }));
    this.content.set(tag, bytes);
    return this.blob(bytes);
  }

  image(tag: string, ...layers: Buffer[]): Stored {
    return this.manifest(tag, { layers: layers.map((layer) => ({ mediaType: OCI_LAYER, ...this.blob(layer) })) });
  }
}

/** Token authentication in front of a registry. Each token is good for one request, as if it expired at once. */
export function behindTokens(registry: RequestListener, { anonymous = false } = {}): RequestListener {
  const valid = new Set<string>();
  let issued = 0;
  return (request, response) => {
    const { authorization = '', host } = request.headers;
    const url = new URL(request.url ?? '', `http://${host}`);
    const refuse = (): void => {
      const challenge = `Bearer realm="${url.origin}/token",service="test, registry"`;
      response.writeHead(401, { 'www-authenticate': challenge });
      response.end('{"errors":[{"code":"UNAUTHORIZED","message":"authentication required"}]}');
    };
    if (url.pathname !== '/token') return valid.delete(authorization) ? registry(request, response) : refuse();

    void text(request).then((body) => {
      const asked = body ? new URLSearchParams(body) : url.searchParams;
      const known = anonymous || authorization === BASIC || asked.get('refresh_token') === REFRESH_TOKEN;
      const scoped = asked.get('service') === 'test, registry' && /^repository:.+:pull$/.test(asked.get('scope') ?? '');
      if (!known || !scoped) return refuse();
      const token = `issued-token-${++issued}`;
      valid.add(`Bearer ${token}`);
      response.end(JSON.stringify(body ? { access_token: token } : { token }));
    });
  };
}

export function pullSecret(registry: string, entry: object = LOGIN): Record<string, string> {
  return { '.dockerconfigjson': JSON.stringify({ auths: { [registry]: entry } }) };
}
