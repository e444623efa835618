import * as z from 'zod';

import { cel, objectName, text } from './schema-parts.js';

const SOURCE_MEMBERS = ['image', 'git', 'configMaps', 'upload', 'http'];
const GIT_REFS = ['branch', 'tag', 'commit'];

const PATH_PART = '([^/.][^/]*|[.][^/.][^/]*|[.][.][^/]+)';

/** Matches steps that end where they began, such as `./a/b/../../`. */
function roundTrips(depth: number): string {
  return depth === 0 ? '([.]?/)*' : `([.]?/|${PATH_PART}/${roundTrips(depth - 1)}[.][.]/)*`;
}

// A path that climbs back in (a/../b) is legal in RukPak. CEL cannot count depth, so deeper detours are left to unpacking.
const STAYS_INSIDE = `!self.matches('^${roundTrips(4)}[.][.](/|$)')`;

function relativePath(description: string): z.ZodString {
  return text(512, description).meta(cel([STAYS_INSIDE, 'must stay inside the bundle: remove the "../"']));
}

function exactlyOne(tests: string[]): string {
  return `${tests.map((test) => `(${test} ? 1 : 0)`).join(' + ')} == 1`;
}

const auth = z
  .object({
    secret: z
      .object({ name: objectName('Name of the Secret.').optional() })
      .describe(
        'A Secret in the system namespace: keys username and password for HTTP(S), or ssh-privatekey and ssh-knownhosts for SSH.',
      )
      .optional(),
    insecureSkipVerify: z.boolean().describe('Skip the check of the TLS certificate or SSH host key.').optional(),
  })
  .describe('How to authenticate to the server.');

const image = z.object({
  ref: text(1024, 'Image reference, by tag or digest.'),
  pullSecret: objectName('An image pull Secret in the system namespace.').optional(),
  insecureSkipTLSVerify: z.boolean().describe("Skip the check of the registry's TLS certificate.").optional(),
  certificateData: text(262_144, 'PEM certificates of further authorities to trust for this registry.').optional(),
});

const git = z.object({
  repository: text(2048, 'URL of the repository: http, https or ssh.'),
  directory: relativePath('Directory that is the root of the bundle. Default: the repository root.').optional(),
  ref: z
    .object({
      branch: text(1024, 'A branch. It is resolved to a commit once, at unpack.').optional(),
      tag: text(1024, 'A tag. It is resolved to a commit once, at unpack.').optional(),
      commit: text(64, 'A full commit hash.').optional(),
    })
    .describe('What to check out: exactly one of branch, tag and commit.')
    .meta(
      cel([
        exactlyOne(GIT_REFS.map((ref) => `has(self.${ref}) && self.${ref} != ''`)),
        'must validate one and only one schema (oneOf): set exactly one of branch, tag and commit',
      ]),
    ),
  auth: auth.optional(),
});

const configMap = z
  .object({
    configMap: z
      .object({ name: objectName('Name of the ConfigMap.').optional() })
      .describe('An immutable ConfigMap in the system namespace.'),
    path: relativePath('Directory of the bundle that receives the keys as files. Default: the root.').optional(),
  })
  .describe('One ConfigMap and its place in the bundle.');

const http = z.object({ url: text(8192, 'URL of a gzipped tar archive.'), auth: auth.optional() });

export const sourceSchema = z.object({
  type: text(63, 'Which member is set: image, git, configMaps, upload or http.'),
  image: image.describe('A container image or OCI artifact.').optional(),
  git: git.describe('A git repository.').optional(),
  configMaps: z.array(configMap).max(256).describe('ConfigMaps whose keys become files.').optional(),
  upload: z.object({}).describe('Content sent later, by rukpakctl run or an HTTP PUT.').optional(),
  http: http.describe('An archive on a web server.').optional(),
});

const isSet = (member: string): string =>
  member === 'configMaps' ? 'has(self.configMaps) && self.configMaps.size() > 0' : `has(self.${member})`;

/** What RukPak's Bundle webhook and its oneOf checked, in the same words. */
export const checkedSourceSchema = sourceSchema.meta(
  cel(
    [
      exactlyOne(SOURCE_MEMBERS.map(isSet)),
      `must validate one and only one schema (oneOf): set exactly one of ${SOURCE_MEMBERS.join(', ')}`,
    ],
    ...SOURCE_MEMBERS.map((member): [string, string] => [
      `self.type != '${member}' || ${isSet(member)}`,
      `bundle.spec.source.${member.toLowerCase()} must be set for source type "${member.toLowerCase()}"`,
    ]),
  ),
);
