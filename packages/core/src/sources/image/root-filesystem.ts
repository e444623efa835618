import { posix } from 'node:path';

import { bundlePath, checkSymlink, hardLinkTarget, quoted } from '../../archive/bundle-path.js';
import { FileCollector } from '../../archive/file-collector.js';
import type { TarEntry, TarVisitor } from '../../archive/tar.js';
import { InvalidInput } from '../../failure.js';
import type { Files } from '../../files.js';
import { enforceLimit, type Limits } from '../../limits.js';

const WHITEOUT = '.wh.';
const OPAQUE = '.wh..wh..opq';
// RukPak ran the image and left these out.
const SYSTEM_PATHS = /^(bin|dev|etc|proc|sys|product_name|product_uuid)(\/|$)/;

/** The files that an image's layers add up to, of which only those that the format reads are held. */
export class RootFilesystem {
  readonly #collector: FileCollector;
  readonly #limits: Limits;
  readonly #reads: (path: string) => boolean;
  /** Every directory that has held a kept file, so that most entries need no search for what they replace. */
  readonly #directories = new Set(['']);
  #thisLayer = new Set<string>();

  constructor(limits: Limits, reads: (path: string) => boolean) {
    this.#collector = new FileCollector(limits);
    this.#limits = limits;
    this.#reads = reads;
  }

  get files(): Files {
    return this.#collector.files;
  }

  /** The visitor for the next layer up. */
  nextLayer(): TarVisitor {
    this.#thisLayer = new Set();
    return (entry) => this.#apply(entry);
  }

  #apply({ name, type, size, linkTarget }: TarEntry): ReturnType<TarVisitor> {
    const path = bundlePath(fromRoot(name));
    if (path === '' || SYSTEM_PATHS.test(path)) return undefined;
    const parents = parentsOf(path);
    for (const parent of parents) this.#collector.remove(parent);

    const base = posix.basename(path);
    if (base === OPAQUE) this.#hideLower(parents.at(-1) ?? '');
    else if (base.startsWith(WHITEOUT)) this.#hideLower(path.slice(0, -base.length) + base.slice(WHITEOUT.length));
    if (`/${path}`.includes(`/${WHITEOUT}`)) return undefined;

    const linked = type === 'hardlink' ? hardLinkTarget(path, fromRoot(linkTarget)) : undefined;
    const linkedContent = linked === undefined ? undefined : this.files.get(linked);
    if (type !== 'directory') this.#hideLower(path);
    this.#collector.remove(path);
    if (!this.#reads(path)) return undefined;

    // An absolute link stays within the image.
    if (type === 'symlink' && !posix.isAbsolute(linkTarget)) checkSymlink(path, linkTarget);
    if (linkedContent) {
      this.#keep(path, linkedContent);
    } else if (linked !== undefined && !SYSTEM_PATHS.test(linked)) {
      throw new InvalidInput(
        `${quoted(path)} is a hard link to ${quoted(linked)}, which is not part of the bundle: replace it with a copy`,
      );
    }
    if (type !== 'file') return undefined;
    this.#collector.checkRoom(path, size);
    return (content) => this.#keep(path, content);
  }

  #keep(path: string, content: Buffer): void {
    this.#collector.add(path, content);
    enforceLimit(this.#limits, 'files', this.#thisLayer.add(path).size);
    for (const parent of parentsOf(path)) this.#directories.add(parent);
  }

  /** Whiteouts never touch their own layer, so the order of entries within one does not matter. */
  #hideLower(path: string): void {
    const prefix = path === '' ? '' : `${path}/`;
    const candidates = this.#directories.has(path) ? this.files.keys() : [path];
    for (const candidate of candidates) {
      const covered = candidate === path || candidate.startsWith(prefix);
      if (covered && !this.#thisLayer.has(candidate)) this.#collector.remove(candidate);
    }
  }
}

/** Some builders write a layer's paths as absolute. */
function fromRoot(path: string): string {
  return path.replace(/^\/+/, '');
}

function parentsOf(path: string): string[] {
  return Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index));
}
