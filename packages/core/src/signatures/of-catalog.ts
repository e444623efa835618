import type { BundleSource } from '@rukpak/api';
import type { Release } from '@rukpak/api/internal';
import { Failure } from '@rukpak/kube';

import { InvalidInput } from '../failure.js';
import { pinImage, registryOf } from '../sources/image/image.js';
import type { FetchContext } from '../sources/source.js';
import { verifyImage } from './of-image.js';
import { firstAccepted, rejected, type Outcome, type Signer } from './outcome.js';
import type { Policy } from './policy.js';

const FIELD = 'catalog.image';

type CatalogSource = NonNullable<BundleSource['catalog']>;

export async function verifyCatalog(
  image: CatalogSource['image'],
  digest: string,
  policy: Policy,
  context: FetchContext,
): Promise<Signer> {
  const expected = { subject: `the catalog "${image.ref}"`, digest };
  return verifyImage(await registryOf(image, context, FIELD), expected, policy, context.signal);
}

/**
 * A signed catalog vouches for the bundles that it names by digest. A tag can be moved after the catalog was signed,
 * so any other bundle needs a signature of its own.
 */
export async function verifyCatalogBundle(
  spec: CatalogSource,
  { bundle, revision: digest = '', catalogDigest: planned }: Release & { catalogDigest?: string },
  policy: Policy,
  context: FetchContext,
): Promise<Signer> {
  const catalogs = await context.catalogs?.();
  if (!catalogs || !bundle) throw new InvalidInput(`no catalog names the bundle ${digest}: install it from its image`);

  const throughCatalog = async (known?: string): Promise<Outcome> => {
    const catalog = known ?? (await pinImage(spec.image, context, FIELD)).digest;
    const signer = await verifyCatalog(spec.image, catalog, policy, context);
    const image = await catalogs.imageOf(spec, bundle.name, catalog, context);
    if (image?.endsWith(`@${digest}`)) return signer;
    return rejected(`the signed catalog does not name the bundle ${bundle.name} by its digest`);
  };
  const byItself = async (): Promise<Outcome> => {
    const image = { ...spec.image, ref: `${bundle.repository}@${digest}` };
    const expected = { subject: `the image ${bundle.repository}`, digest };
    return verifyImage(await registryOf(image, context, FIELD), expected, policy, context.signal);
  };

  // The catalog that the deployment was planned from may be signed with other keys than today's.
  const attempts = [() => throughCatalog(), ...(planned ? [() => throughCatalog(planned)] : []), byItself];
  const outcome = await firstAccepted(attempts.map((attempt) => () => attempt().catch(asRejection)));
  if ('signer' in outcome) return outcome;
  throw new Failure('Unverified', [...new Set(outcome.rejected)].join(', and '));
}

function asRejection(error: unknown): Outcome {
  const { reason, message } = Failure.from(error);
  if (reason === 'Unverified') return rejected(message);
  throw error;
}
