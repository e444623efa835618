const PUBLIC_KEY = 6;
const SIGNATURE = 2;
const SECRET_KEYS = [5, 7];
const USER_ID = 13;
/** The type of a signature, which is the second byte of its body. */
const KEY_REVOCATION = 0x20;

interface Packet {
  tag: number;
  body: Buffer;
  /** With its header. */
  bytes: Buffer;
}

export type KeyringFault = 'private' | 'revocation' | 'damaged';

/** Whether the file begins as a binary OpenPGP key does, public or private. No text does. */
export function isKeyring(file: Buffer): boolean {
  return [0x94, 0x95, 0x96, 0x98, 0x99, 0x9a, 0xc5, 0xc6].includes(file[0] ?? 0);
}

/**
 * Parts a keyring so that no part holds a key twice. gpgv stops at a key's first copy, and so would miss a revocation
 * that was added with `gpg --export >>`.
 */
export function splitKeyring(keyring: Buffer): Buffer[] | KeyringFault {
  const packets = packetsOf(keyring);
  if (packets?.some(({ tag }) => SECRET_KEYS.includes(tag))) return 'private';
  if (packets?.[0]?.tag !== PUBLIC_KEY) return packets?.[0]?.tag === SIGNATURE ? 'revocation' : 'damaged';

  const parts: Buffer[][] = [];
  const copies = new Map<string, number>();
  let copy = 0;
  let isPastUserId = false;
  for (const { tag, body, bytes } of packets) {
    if (tag === PUBLIC_KEY) {
      const key = body.toString('base64');
      copy = copies.get(key) ?? 0;
      copies.set(key, copy + 1);
      isPastUserId = false;
    }
    isPastUserId ||= tag === USER_ID;
    // A key's revocation belongs before its user IDs. One that was only appended to the file would have no effect.
    if (isPastUserId && tag === SIGNATURE && body[1] === KEY_REVOCATION) return 'revocation';
    (parts[copy] ??= []).push(bytes);
  }
  return parts.map((part) => Buffer.concat(part));
}

/** Reads only the framing, of RFC 9580 section 4.2. Undefined unless the packets fill the keyring exactly. */
function packetsOf(keyring: Buffer): Packet[] | undefined {
  const packets: Packet[] = [];
  for (let rest = keyring; rest.length > 0;) {
    const header = headerOf(rest);
    if (!header || header.size + header.length > rest.length) return undefined;
    const bytes = rest.subarray(0, header.size + header.length);
    packets.push({ tag: header.tag, body: bytes.subarray(header.size), bytes });
    rest = rest.subarray(bytes.length);
  }
  return packets;
}

/** `size` is the header's, and `length` the body's. Keys have no partial or open lengths. */
function headerOf(bytes: Buffer): { tag: number; size: number; length: number } | undefined {
  // Padded, so that a header that is cut short can be read, and is then found to be too long.
  const header = Buffer.concat([bytes.subarray(0, 6)], 6);
  const [first = 0, second = 0, third = 0] = header;
  if (first < 0x80) return undefined;
  if (first < 0xc0) {
    const width = [1, 2, 4][first & 3];
    return width ? { tag: (first >> 2) & 15, size: 1 + width, length: header.readUIntBE(1, width) } : undefined;
  }
  const tag = first & 63;
  if (second < 192) return { tag, size: 2, length: second };
  if (second < 224) return { tag, size: 3, length: (second - 192) * 256 + third + 192 };
  return second === 255 ? { tag, size: 6, length: header.readUInt32BE(2) } : undefined;
}
