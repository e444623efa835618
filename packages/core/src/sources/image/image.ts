import { X509Certificate } from 'node:crypto';

import type { BundleSource } from '@rukpak/api';
import { messageOf } from '@rukpak/kube';

import { readArchive } from '../../archive/archive.js';
import { decodeByMagic, gunzip, isGzip, metered, type ByteStream } from '../../archive/byte-stream.js';
import { scanTar } from '../../archive/tar.js';
import { isZstd, unzstd } from '../../archive/zstd.js';
import { InvalidInput } from '../../failure.js';
import type { Files } from '../../files.js';
import { LIMIT_FLAGS, describeLimit, enforceLimit } from '../../limits.js';
import type { Fetched, SourceContext } from '../source.js';
import { withWebClient } from '../web-client.js';
import { readBlob } from './blob.js';
import { resolveImage, type Descriptor } from './manifest.js';
import { credentialsFor, loadPullSecret } from './pull-secret.js';
import { locationsOf, nameOf, parseReference } from './reference.js';
import { RegistrySession } from './registry-session.js';
import { RootFilesystem } from './root-filesystem.js';

// The second is what Helm wrote before 3.7.
const CHART_TYPES = ['application/vnd.cncf.helm.chart.content.v1.tar+gzip', 'application/tar+gzip'];
const LAYER_TYPE = /\.tar([.+](gzip|zstd))?$/;
// Windows base layers, which live outside the registry.
const FOREIGN_LAYER_TYPE = /foreign|nondistributable/;
// Discarded files cost no memory, but they do cost time. Real layers expand about threefold.
const MAX_EXPANSION = 8;
const TRUST_HINT = 'put its authority in image.certificateData, or set image.insecureSkipTLSVerify';

export async function fetchImage(source: NonNullable<BundleSource['image']>, context: SourceContext): Promise<Fetched> {
  const { bundle, network, signal } = context;
  // As in RukPak, a resolved source holds only the reference. The means of access stay in the spec.
  const { ref, pullSecret, certificateData, insecureSkipTLSVerify } = { ...bundle.spec.source.image, ...source };
  const reference = parseReference(ref);
  if (certificateData) checkCertificate(certificateData);
  const secret = await loadPullSecret(pullSecret, context);

  const authorities = [network.extraCa, certificateData];
  const options = { authorities, skipVerify: insecureSkipTLSVerify, trustHint: TRUST_HINT, signal };
  const failures: string[] = [];
  for (const location of locationsOf(reference, network.mirrors)) {
    try {
      return await withWebClient(options, async (client): Promise<Fetched> => {
        const credentials = credentialsFor(secret, location);
        const session = new RegistrySession(client, location, credentials, network.plainHttpRegistries);
        const { digest, layers } = await resolveImage(session, reference.version);
        const resolved = { type: 'image', image: { ref: `${nameOf(reference)}@${digest}` } };
        return { state: 'fetched', files: await readLayers(session, layers, context), resolved };
      });
    } catch (error) {
      if (error instanceof InvalidInput) throw new InvalidInput(`image "${ref}": ${error.message}`, { cause: error });
      signal.throwIfAborted();
      failures.push(messageOf(error));
    }
  }
  throw new Error(`pull image "${ref}": ${failures.join('; then ')}`);
}

async function readLayers(session: RegistrySession, all: Descriptor[], context: SourceContext): Promise<Files> {
  const { limits, reads, signal } = context;
  const chart = all.find(({ mediaType }) => CHART_TYPES.includes(mediaType));
  const layers = chart
    ? [chart]
    : all.filter(({ mediaType }) => LAYER_TYPE.test(mediaType) && !FOREIGN_LAYER_TYPE.test(mediaType));
  if (layers.length === 0) {
    const found = [...new Set(all.map(({ mediaType }) => mediaType))].join(', ').slice(0, 300);
    throw new InvalidInput(`it has no tar layer and no Helm chart (found: ${found || 'no layers'})`);
  }
  const downloadBytes = layers.reduce((sum, { size }) => sum + size, 0);
  enforceLimit(limits, 'downloadBytes', downloadBytes);
  if (chart) return readBlob(session, chart, (bytes) => readArchive(bytes, limits));

  const root = new RootFilesystem(limits, reads);
  let expandedBytes = 0;
  for (const layer of layers) {
    const below = expandedBytes;
    const checkExpansion = (total: number): void => {
      signal.throwIfAborted();
      if ((expandedBytes = below + total) <= MAX_EXPANSION * limits.downloadBytes) return;
      throw new InvalidInput(
        `its layers expand to more than ${MAX_EXPANSION} times the download limit of ${describeLimit(limits, 'downloadBytes')}: raise the provisioner's ${LIMIT_FLAGS.downloadBytes.flag} to allow more`,
      );
    };
    await readBlob(session, layer, (bytes) => scanTar(metered(decompress(bytes), checkExpansion), root.nextLayer()));
  }
  return root.files;
}

/** By content, as container runtimes do: tools mislabel layers. */
function decompress(layer: ByteStream): ByteStream {
  return decodeByMagic(layer, (magic) => {
    if (isGzip(magic)) return gunzip;
    return isZstd(magic) ? unzstd : (tar) => tar;
  });
}

function checkCertificate(pem: string): void {
  try {
    new X509Certificate(pem);
  } catch {
    throw new InvalidInput('image.certificateData must be PEM text that has a "-----BEGIN CERTIFICATE-----" block');
  }
}
