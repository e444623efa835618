import { fieldAt, isRecord } from '@rukpak/kube';
import { parse } from 'yaml';

import { verifyOpenPgp } from './openpgp.js';
import { rejected, shown, type Outcome } from './outcome.js';
import type { Policy } from './policy.js';

/** The archive's digest, and as much as the source says of the chart. */
export interface ExpectedChart {
  digest: string;
  name?: string;
  version?: string;
}

/** Verifies the `.prov` file that `helm package --sign` writes. */
export async function verifyProvenance(
  file: Buffer,
  chart: ExpectedChart,
  policy: Policy,
  signal: AbortSignal,
): Promise<Outcome> {
  if (!file.toString().trimStart().startsWith('-----BEGIN PGP SIGNED MESSAGE-----'))
    return rejected('the .prov file is not a signed message');
  const outcome = await verifyOpenPgp({ signature: file }, policy, signal);
  if (!('signer' in outcome)) return outcome;
  const { text, ...signer } = outcome;
  const fault = faultOfProvenance(text.toString(), chart);
  return fault ? rejected(fault) : signer;
}

/** `text` is the chart's metadata, a line `...`, and the digests of its files. */
export function faultOfProvenance(text: string, chart: ExpectedChart): string | undefined {
  const [metadata, sums] = text.split(/\r?\n\.\.\.\r?\n/).map(parseStrings);
  const files = fieldAt(sums, 'files');
  if (!isRecord(files) || !Object.values(files).includes(chart.digest))
    return 'the .prov file is the signature of another archive';
  return faultOfMetadata(metadata, chart);
}

/** Neither an index nor a tag is signed, so either could offer another chart, or an old one as new. */
export function faultOfMetadata(metadata: unknown, wanted: Omit<ExpectedChart, 'digest'>): string | undefined {
  const [name, version] = [fieldAt(metadata, 'name'), fieldAt(metadata, 'version')];
  const plain = (text: unknown): string => String(text).replace(/^v/, '').replaceAll('_', '+');
  const isWanted = name === (wanted.name ?? name) && plain(version) === plain(wanted.version ?? version);
  return isWanted ? undefined : `what is signed is version ${shown(version)} of the chart ${shown(name)}`;
}

/** Every scalar stays text, so that the version 1.10 is not the number 1.1. */
function parseStrings(yaml: string): unknown {
  try {
    return parse(yaml, { schema: 'failsafe', logLevel: 'error' });
  } catch {
    return undefined;
  }
}
