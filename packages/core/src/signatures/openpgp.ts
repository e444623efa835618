import { rejected, type Rejections, type Signer } from './outcome.js';
import { keysOf, noKeyFits, type Policy } from './policy.js';
import { runVerifier } from './run-verifier.js';

/** By gpgv's status word. It exits with 0 for some of these. */
const FAULTS: Record<string, (entry: string) => string> = {
  REVKEYSIG: (entry) => `one is by an OpenPGP key that the entry "${entry}" has as revoked`,
  EXPKEYSIG: (entry) =>
    `one is by an OpenPGP key that has expired, so if it was renewed, replace its copy in the entry "${entry}"`,
  EXPSIG: () => 'one has expired',
  BADSIG: () => 'one does not match the content',
};

/**
 * Verifies a detached signature over `data`, or without that a cleartext message. `text` is then the part that is
 * signed, and nothing else of the message may be read.
 */
export async function verifyOpenPgp(
  { signature, data }: { signature: Buffer; data?: Buffer },
  policy: Policy,
  signal: AbortSignal,
): Promise<(Signer & { text: Buffer }) | Rejections> {
  let good: (Signer & { text: Buffer }) | undefined;
  let named: string | undefined;
  // One keyring at a time, which tells the entry. All are asked, because a later one may hold the key's revocation.
  for (const { entry, bytes, anchor } of keysOf(policy, 'OpenPGP')) {
    const flags = ['--keyring', './keyring.gpg', '--status-fd', '2', '--log-file', '/dev/null'];
    const { isGood, stdout, stderr } = await runVerifier({
      program: 'gpgv',
      command: (home) => [
        'gpgv',
        '--homedir',
        home,
        ...flags,
        ...(data ? ['signature', '-'] : ['--output', '-', 'signature']),
      ],
      files: { 'keyring.gpg': bytes, signature },
      input: data,
      signal,
    });
    const status = statusOf(stderr);
    const fault = Object.entries(FAULTS).find(([word]) => status.has(word))?.[1];
    if (fault) return rejected(fault(entry));
    named ??= status.get('NO_PUBKEY')?.find((id) => /^[0-9A-F]{16,64}$/.test(id));
    // The last field is the primary key's fingerprint, where the first is that of a subkey.
    const fingerprint = status.get('VALIDSIG')?.at(-1);
    if (isGood && fingerprint && status.has('GOODSIG'))
      good ??= { signer: `key ${entry} (OpenPGP ${fingerprint})`, anchor, text: stdout };
  }
  return good ?? noKeyFits(policy, 'OpenPGP', named);
}

function statusOf(output: string): Map<string, string[]> {
  const lines = output.split('\n').map((line) => line.trim().split(' '));
  return new Map(lines.filter(([mark]) => mark === '[GNUPG:]').map(([, word = '', ...fields]) => [word, fields]));
}
