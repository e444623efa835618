import type { BundleSource } from '@rukpak/api';
import type { Release, VerifySpec } from '@rukpak/api/internal';

import type { References } from '../references.js';
import type { FetchContext, SourceContext } from '../sources/source.js';
import { withTimeLimit } from '../sources/steps.js';
import type { Signer } from './outcome.js';
import type { Policy } from './policy.js';

// All the rest is loaded on first use, so that a provisioner that verifies nothing does not hold it.

/** Throws `InvalidInput` if the Secret is missing, or holds anything but public keys and a trusted root. */
export async function readPolicy(verify: VerifySpec, references: References): Promise<Policy> {
  return (await import('./policy.js')).readPolicy(verify, references);
}

/**
 * Who has signed this release of the source. Throws a `Failure` with the reason `Unverified` if the server has
 * answered and nobody in the policy has. Any other error says nothing about signatures. `catalogDigest` is of the
 * catalog in which the release was found.
 */
export function verifyRelease(
  source: BundleSource,
  release: Release & { catalogDigest?: string },
  policy: Policy,
  context: SourceContext,
): Promise<Signer> {
  return withTimeLimit(source, context, async (limited) =>
    (await import('./verify.js')).verifyRelease(source, release, policy, limited),
  );
}

/** Under a policy, throws unless the catalog with this digest is signed. */
export async function requireSignedCatalog(
  image: NonNullable<BundleSource['image']>,
  digest: string,
  context: FetchContext,
): Promise<void> {
  if (context.policy) await (await import('./of-catalog.js')).verifyCatalog(image, digest, context.policy, context);
}
