import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join, sep } from 'node:path';

import { enforceLimit, isStray, type Limits } from '@rukpak/core';

import type { Catalog } from '../model.js';
import { assemble } from './assemble.js';
import { reduceFile } from './file.js';

/** Reads the catalog whose root is this directory. */
export async function readCatalogDirectory(root: string, limits: Limits): Promise<Catalog> {
  const reduced = new Map<string, Buffer>();
  for (const name of await readdir(root, { recursive: true })) {
    const path = name.split(sep).join('/');
    if (isStray(path) || !(await stat(join(root, name))).isFile()) continue;
    enforceLimit(limits, 'files', reduced.size + 1);
    const reducer = reduceFile(path);
    for await (const chunk of createReadStream(join(root, name))) reducer.write(chunk as Buffer);
    reduced.set(path, reducer.end());
  }
  return assemble(reduced);
}
