import type { BundleSource } from '@rukpak/api';
import { describeRelease, isMovable, isVersionTag, pinnedSource, type Release } from '@rukpak/api/internal';

import { InvalidInput } from '../failure.js';
import { isInRegistry } from '../sources/helm-repository/chart-repository.js';
import { helmRepositorySource } from '../sources/helm-repository/helm-repository.js';
import { registryOf as chartRegistryOf } from '../sources/helm-repository/oci-repository.js';
import { registryOf } from '../sources/image/image.js';
import type { SourceContext } from '../sources/source.js';
import { verifyArchive, verifyIndexedChart } from './of-archive.js';
import { verifyCatalogBundle } from './of-catalog.js';
import { verifyGit } from './of-git.js';
import { verifyImage } from './of-image.js';
import type { Signer } from './outcome.js';
import type { Policy } from './policy.js';

const SIGNABLE = ['image', 'git', 'http', 'helmRepository', 'catalog'];

/** Chooses the kind of signature by the kind of source. */
export async function verifyRelease(
  source: BundleSource,
  release: Release,
  policy: Policy,
  context: SourceContext,
): Promise<Signer> {
  const { type, image, git, http, helmRepository, catalog } = source;
  if (!SIGNABLE.includes(type)) {
    throw new InvalidInput(
      `a source of type ${type} cannot carry a signature: use one of ${SIGNABLE.join(', ')}, or remove spec.verify`,
    );
  }
  const { version, revision } = release;
  if (!revision) {
    const what = describeRelease(release) || 'the content';
    throw new InvalidInput(
      `${what} was fetched without a digest, so its signature cannot be checked: name its digest in the source, or remove spec.verify`,
    );
  }
  const digest = revision.toLowerCase();

  if (type === 'git' && git) return verifyGit(git, release, policy, context);
  if (type === 'http' && http) return verifyArchive(http, digest, policy, context);
  if (type === 'catalog' && catalog) return verifyCatalogBundle(catalog, release, policy, context);
  if (type === 'image' && image) {
    const subject = `the image "${image.ref}"${image.semver ? ` in version ${version}` : ''}`;
    const expected = {
      subject,
      digest,
      // A tag such as 1.2 moves from one patch version to the next, so only one with three numbers is compared.
      version: version && isVersionTag(version) ? version : undefined,
    };
    return verifyImage(await registryOf(image, context), expected, policy, context.signal);
  }
  const named = (isMovable(source) ? pinnedSource(source, release) : source).helmRepository;
  if (type !== 'helmRepository' || !helmRepository || !named)
    throw new InvalidInput(`bundle.spec.source.${type} must be set for source type "${type}"`);
  // A source may give a digest and leave the version open.
  const pin = await helmRepositorySource.resolve(named, context);
  if (!isInRegistry(pin)) return verifyIndexedChart(pin, digest, policy, context);
  const subject = `version ${pin.version} of the chart "${pin.chart}"`;
  const expected = { subject, digest, name: pin.chart, version: pin.version };
  return verifyImage(await chartRegistryOf(pin, context), expected, policy, context.signal);
}
