const ARMOR_START = /^-----BEGIN (?:PGP SIGNATURE|PGP MESSAGE|SSH SIGNATURE|SIGNED MESSAGE)-----/;

/** A git object, parted into its signature and the bytes that this covers. */
export interface SignedObject {
  signature: Buffer;
  data: Buffer;
}

// Messages need not be UTF-8, and latin1 gives every byte back as it was.
const linesOf = (object: Buffer): string[] => object.toString('latin1').split(/(?<=\n)/);
const bytesOf = (lines: string[]): Buffer => Buffer.from(lines.join(''), 'latin1');

/** The signature is the header `gpgsig`, whose further lines each begin with a space. */
export function splitCommit(commit: Buffer): SignedObject | undefined {
  const lines = linesOf(commit);
  const start = headersOf(lines).findIndex((line) => line.startsWith('gpgsig '));
  if (start < 0) return undefined;
  let end = start + 1;
  while (lines[end]?.startsWith(' ')) end++;
  const signature = lines.slice(start, end).map((line) => line.slice(line.indexOf(' ') + 1));
  return { signature: bytesOf(signature), data: bytesOf(lines.toSpliced(start, end - start)) };
}

/** The signature is the last armored block. `object` and `name` are read from the signed part. */
export function splitTag(tag: Buffer): (SignedObject & { object?: string; name?: string }) | undefined {
  const lines = linesOf(tag);
  const start = lines.findLastIndex((line) => ARMOR_START.test(line));
  if (start < 0) return undefined;
  const signed = lines.slice(0, start);
  const header = (name: string): string | undefined => {
    const line = headersOf(signed).find((each) => each.startsWith(`${name} `));
    return line && bytesOf([line.slice(name.length + 1, -1)]).toString();
  };
  return {
    signature: bytesOf(lines.slice(start)),
    data: bytesOf(signed),
    object: header('object'),
    name: header('tag'),
  };
}

function headersOf(lines: string[]): string[] {
  const end = lines.indexOf('\n');
  return end < 0 ? lines : lines.slice(0, end);
}
