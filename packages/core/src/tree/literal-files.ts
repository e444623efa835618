import type { Files } from '../files.js';

const literals = new WeakMap<Files, Files>();

/**
 * What the first release read of the same source: the regular files alone, with LFS pointers as they are. Its Bundles
 * hold the digest of these, and are given them again when their stored content is lost.
 */
export function literalFiles(files: Files): Files {
  return literals.get(files) ?? files;
}

export function withLiteralFiles(files: Files, literal: Files): Files {
  literals.set(files, literal);
  return files;
}
