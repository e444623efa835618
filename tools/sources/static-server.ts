import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { RequestListener } from 'node:http';
import { join } from 'node:path';

/** Serves a directory as a static host does, with ETags. `onSent` hears of each body that is sent. */
export function staticFiles(root: string, onSent?: (path: string) => void): RequestListener {
  return ({ url = '', headers }, response) => {
    const path = decodeURIComponent(new URL(url, 'http://localhost').pathname);
    readFile(join(root, path)).then(
      (bytes) => {
        const etag = `"${createHash('sha256').update(bytes).digest('hex')}"`;
        if (headers['if-none-match'] === etag) return void response.writeHead(304, { etag }).end();
        onSent?.(path);
        response.writeHead(200, { etag }).end(bytes);
      },
      () => response.writeHead(404).end(),
    );
  };
}
