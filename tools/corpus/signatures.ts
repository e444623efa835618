// npm run test:signatures -- <directory with expected.json, and the bundles and trusted roots that it names>
// Keyless signatures take Sigstore's services to make, so these are real ones. Nothing is fetched.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';

import { readPolicy, type Policy } from '@rukpak/core/internal';
import { verifyBundle, verifyEnvelope, verifySimpleSigning, type Outcome } from '@rukpak/core/internal/sigstore';
import { fieldAt } from '@rukpak/kube';

import { contextFor } from '../sources/fetch.js';

interface Example {
  case: string;
  trustedRoot: string;
  artifact: string | null;
  identity: string;
  issuer: string;
}

interface Variant {
  subject?: string;
  issuer?: string;
  root?: string;
  /** Changes the signature's JSON, or the artifact. */
  json?: (text: string) => string;
  artifact?: Buffer;
}

const directory = resolve(process.argv[2] ?? '');
const read = (...path: string[]): Promise<Buffer> => readFile(join(directory, ...path));
const digestOf = (bytes: Buffer): string => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
const escaped = (text: string): string => text.replace(/[^\w]/g, '\\$&');

async function policyOf(
  example: Example,
  { subject = example.identity, issuer = example.issuer, root }: Variant,
): Promise<Policy> {
  const secrets = { keys: { 'trusted_root.json': root ?? (await read(example.trustedRoot)).toString() } };
  return readPolicy(
    { secret: 'keys', identities: [{ issuer, subject }] },
    contextFor({ type: 'http' }, { secrets }).references,
  );
}

/** `signed` is whether the signature verifies, and `accepted` whether it would let the artifact be installed. */
async function judge(example: Example, variant: Variant): Promise<{ signed: Outcome; accepted: Outcome }> {
  const policy = await policyOf(example, variant);
  const artifact = variant.artifact ?? (example.artifact ? await read(example.artifact) : Buffer.alloc(0));
  const isLayer = existsSync(join(directory, example.case, 'signature.json'));
  const text = (await read(example.case, isLayer ? 'signature.json' : 'bundle.sigstore.json')).toString();
  const json: unknown = JSON.parse(variant.json?.(text) ?? text);
  const layer = {
    payload: Buffer.from(String(fieldAt(json, 'payload')), 'base64'),
    annotations: fieldAt(json, 'annotations'),
  };
  const accepted = isLayer
    ? await verifySimpleSigning(layer, digestOf(artifact), policy)
    : await verifyBundle(json, { digest: digestOf(artifact), bytes: async () => artifact }, policy);
  return { signed: fieldAt(json, 'dsseEnvelope') ? await verifyEnvelope(json, policy) : accepted, accepted };
}

async function forgeriesOf(example: Example): Promise<Record<string, Variant>> {
  const { identity, issuer } = example;
  const root = JSON.parse((await read(example.trustedRoot)).toString()) as object;
  const without = (part: string): Variant => ({ root: JSON.stringify({ ...root, [part]: [] }) });
  // The first letters of base64 JSON are those of `{"`, so the payload stays JSON with a space in front.
  const changePayload = (text: string): string => text.replace(/("payload":\s*")/, '$1ICAg');
  return {
    'another identity': { subject: 'somebody@example.com' },
    'the start of the identity': { subject: identity.slice(0, -1) },
    'a pattern for its start': { subject: `^${escaped(identity.slice(0, -1))}` },
    'a pattern for its end': { subject: `^x|${escaped(identity.slice(1))}` },
    'a dot for a letter': { subject: `${identity.slice(0, -1)}.` },
    'another issuer': { issuer: 'https://issuer.example.com' },
    'the start of the issuer': { issuer: issuer.slice(0, -1) },
    'changed content': { artifact: Buffer.from('changed'), json: changePayload },
    'no such authority': without('certificateAuthorities'),
    'no such log': without('tlogs'),
    'no such certificate log': without('ctlogs'),
  };
}

let refused = 0;
const examples = JSON.parse((await read('expected.json')).toString()) as Example[];
for (const example of examples) {
  const { signed, accepted } = await judge(example, {});
  const byPattern = (await judge(example, { subject: `^${escaped(example.identity.slice(0, -4))}.*` })).signed;
  const faults = [signed, byPattern].flatMap((outcome) => ('signer' in outcome ? [] : outcome.rejected));
  for (const [name, variant] of Object.entries(await forgeriesOf(example))) {
    if ('signer' in (await judge(example, variant)).signed) faults.push(`it passes with ${name}`);
    else refused++;
  }
  const use = 'signer' in accepted ? 'is accepted' : `is not accepted: ${accepted.rejected.join('; ')}`;
  console.log(
    faults.length > 0 ? `FAIL ${example.case}: ${faults.join('; ')}` : `ok   ${example.case} verifies, and ${use}`,
  );
  if (faults.length > 0) process.exitCode = 1;
}
console.log(`${examples.length} examples, and ${refused} variants of them refused`);
