/** What git holds in place of a file that git LFS keeps. */
export interface LfsPointer {
  /** SHA-256, in hexadecimal. */
  oid: string;
  size: number;
}

const MAX_POINTER_BYTES = 1024;
const VERSION = /^version https:\/\/(git-lfs|hawser)\.github\.com\/spec\/v1$/;

/** Undefined for any other content. An editor's byte order mark and line ends do not hide a pointer. */
export function parseLfsPointer(content: Buffer): LfsPointer | undefined {
  if (content.length >= MAX_POINTER_BYTES || !content.includes('oid sha256:')) return undefined;
  const [version = '', ...lines] = content
    .toString()
    .trim()
    .split(/\s*[\r\n]\s*/);
  const valueOf = (pattern: RegExp): string | undefined => lines.map((line) => pattern.exec(line)?.[1]).find(Boolean);
  const [oid, size] = [valueOf(/^oid sha256:([0-9a-f]{64})$/), valueOf(/^size (\d{1,15})$/)];
  return VERSION.test(version) && oid && size ? { oid, size: Number(size) } : undefined;
}
