import { X509Certificate } from 'node:crypto';

import type { BundleSource } from '@rukpak/api';

import { InvalidInput } from '../../failure.js';
import { gatherFiles } from '../gather.js';
import type { Offer, Source, SourceContext } from '../source.js';
import { loadPullSecret } from './pull-secret.js';
import { DIGEST, nameOf, parseReference } from './reference.js';
import { Registry } from './registry.js';

type ImageSource = NonNullable<BundleSource['image']>;

export const imageSource: Source<ImageSource> = {
  list: async (source, context) => (await (await registryOf(source, context)).tags()).map((name) => ({ name })),

  lookUp,

  async resolve(source, context) {
    const reference = parseReference(source.ref);
    const digest = DIGEST.test(reference.version) ? reference.version : (await lookUp(source, context)).revision;
    // As in RukPak, a resolved source holds only the reference. The means of access stay in the spec.
    return { ref: `${nameOf(reference)}@${digest}` };
  },

  async fetch(pin, context) {
    const { version } = parseReference(pin.ref);
    const files = await (await registryOf(pin, context)).files(version);
    return { state: 'fetched', files: await gatherFiles(files, context) };
  },
};

async function lookUp(source: ImageSource, context: SourceContext): Promise<Offer> {
  const registry = await registryOf(source, context);
  if (source.semver) return registry.highest({ range: source.semver, field: 'image.semver' });
  const { version } = parseReference(source.ref);
  return { version, revision: await registry.digestOf(version) };
}

async function registryOf(source: ImageSource, context: SourceContext): Promise<Registry> {
  const inSpec = context.bundle.spec.source.image;
  const { ref, pullSecret, certificateData, insecureSkipTLSVerify } = { ...inSpec, ...source };
  const repository = parseReference(ref);
  if (certificateData) checkCertificate(certificateData);
  const access = {
    repository,
    subject: `image "${inSpec?.ref ?? ref}"`,
    secret: await loadPullSecret(pullSecret, context),
    loginHint: 'if the image is private, name a pull Secret in image.pullSecret',
    certificateData,
    skipVerify: insecureSkipTLSVerify,
    trustHint: 'put its authority in image.certificateData, or set image.insecureSkipTLSVerify',
  };
  return new Registry(access, context);
}

function checkCertificate(pem: string): void {
  try {
    new X509Certificate(pem);
  } catch {
    throw new InvalidInput('image.certificateData must be PEM text that has a "-----BEGIN CERTIFICATE-----" block');
  }
}
