const ENCODINGS = new Map([
  ['fffe', 'utf-16le'],
  ['feff', 'utf-16be'],
]);

/** Windows PowerShell redirects output as UTF-16, which Helm cannot read. Anything else stays byte for byte. */
export function toUtf8(content: Buffer): Buffer {
  const encoding = ENCODINGS.get(content.subarray(0, 2).toString('hex'));
  return encoding ? Buffer.from(new TextDecoder(encoding).decode(content)) : content;
}

/** Without its byte order mark. */
export function decodeText(content: Buffer): string {
  return new TextDecoder().decode(toUtf8(content));
}
