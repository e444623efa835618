import { sshCommand } from '../sources/git/ssh-user.js';
import { fingerprintOf } from './keys.js';
import type { Outcome } from './outcome.js';
import { keysOf, noKeyFits, type Policy } from './policy.js';
import { runVerifier } from './run-verifier.js';

// The namespace keeps a signature that the same key has made for another purpose from counting.
const VERIFY = '-Y verify -f allowed_signers -I trusted -n git -s signature';

/** Verifies what git has signed with an SSH key. */
export async function verifySsh(
  { signature, data }: { signature: Buffer; data: Buffer },
  policy: Policy,
  signal: AbortSignal,
): Promise<Outcome> {
  const keys = keysOf(policy, 'SSH');
  const refusal = noKeyFits(policy, 'SSH');
  if (keys.length === 0) return refusal;
  const allowed = keys.map(({ type, bytes }) => `trusted ${type} ${bytes.toString('base64')}\n`);
  const { isGood, stdout, stderr } = await runVerifier({
    program: 'ssh-keygen',
    command: async (home) => ['sh', '-c', `exec ${await sshCommand(home, signal, 'ssh-keygen')} ${VERIFY}`],
    files: { allowed_signers: allowed.join(''), signature },
    input: data,
    signal,
  });
  if (stderr.startsWith('No user exists for uid'))
    throw new Error(
      'ssh-keygen does not start: install libnss-wrapper beside it, or run as a user that /etc/passwd has',
    );
  const words = stdout.toString().split(/\s/);
  const used = isGood && keys.find(({ bytes }) => words.includes(fingerprintOf(bytes)));
  return used ? { signer: `key ${used.entry} (SSH ${fingerprintOf(used.bytes)})`, anchor: used.anchor } : refusal;
}
