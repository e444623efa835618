import * as z from 'zod';

import { RANGE_PATTERN } from './range-syntax.js';
import { cel, objectName, text } from './schema-parts.js';

const SOURCE_MEMBERS = ['image', 'git', 'configMaps', 'upload', 'http', 'helmRepository', 'catalog'];
const GIT_REFS = ['branch', 'tag', 'commit', 'semver'];

const PATH_PART = '([^/.][^/]*|[.][^/.][^/]*|[.][.][^/]+)';

interface ValidationRule {
  rule: string;
  message: string;
  messageExpression?: string;
}

/** Matches steps that end where they began, such as `./a/b/../../`. */
function roundTrips(depth: number): string {
  return depth === 0 ? '([.]?/)*' : `([.]?/|${PATH_PART}/${roundTrips(depth - 1)}[.][.]/)*`;
}

// A path that climbs back in (a/../b) is legal in RukPak. CEL cannot count depth, so deeper detours are left to unpacking.
const STAYS_INSIDE = `!self.matches('^${roundTrips(4)}[.][.](/|$)')`;

function relativePath(description: string): z.ZodString {
  return text(512, description).meta(cel([STAYS_INSIDE, 'must stay inside the bundle: remove the "../"']));
}

function range(description: string): z.ZodString {
  const isRange = `self == '' || self.matches('${RANGE_PATTERN}')`;
  return text(256, description).meta(
    cel([isRange, 'is not a range: write it like 1.2.3, 1.x, ^1.2.0 or >=1.2.0 <2.0.0']),
  );
}

function digest(description: string): z.ZodString {
  const isDigest = "self == '' || self.matches('^sha256:[0-9a-fA-F]{64}$')";
  return text(128, description).meta(cel([isDigest, 'must be sha256: and 64 hexadecimal digits']));
}

/**
 * A rule with the words of the API server's own `oneOf`, which RukPak's clients match. A real `oneOf` would count an
 * empty string or list as set, and would not name the remedy.
 */
function exactlyOne(path: string, tests: string[], remedy: string): ValidationRule {
  const count = tests.map((test) => `(${test} ? 1 : 0)`).join(' + ');
  const refusal = 'must validate one and only one schema (oneOf)';
  const found = ['none valid', ...tests.map((_, index) => `${index + 1} valid alternatives`)];
  // Written out for each count, because the API server prices a string that is put together as if it had no bound.
  const messages = found.map((words) => `'"${path}" ${refusal}. Found ${words}: ${remedy}'`);
  return {
    rule: `${count} == 1`,
    message: `${refusal}: ${remedy}`,
    messageExpression: `[${messages.join(', ')}][${count}]`,
  };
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

const image = z
  .object({
    ref: text(1024, 'Image reference, by tag or digest. With semver, only the repository.'),
    semver: range('A range of versions. The highest tag in it is used.').optional(),
    pullSecret: objectName('An image pull Secret in the system namespace.').optional(),
    insecureSkipTLSVerify: z.boolean().describe("Skip the check of the registry's TLS certificate.").optional(),
    certificateData: text(262_144, 'PEM certificates of further authorities to trust for this registry.').optional(),
  })
  .meta(
    cel([
      "!has(self.semver) || self.semver == '' || !self.ref.matches('@|:[^/]*$')",
      'with semver, ref names only the repository: remove its tag or digest',
    ]),
  );

const git = z.object({
  repository: text(2048, 'URL of the repository: http, https or ssh.'),
  directory: relativePath('Directory that is the root of the bundle. Default: the repository root.').optional(),
  ref: z
    .object({
      branch: text(1024, 'A branch. Without spec.follow, it is resolved to a commit once.').optional(),
      tag: text(1024, 'A tag. Without spec.follow, it is resolved to a commit once.').optional(),
      commit: text(64, 'A full commit hash.').optional(),
      semver: range('A range of versions. The highest tag in it is used.').optional(),
    })
    .describe('What to check out: exactly one of branch, tag, commit and semver.')
    .meta({
      'x-kubernetes-validations': [
        exactlyOne(
          'spec.source.git.ref',
          GIT_REFS.map((ref) => `has(self.${ref}) && self.${ref} != ''`),
          'set exactly one of branch, tag and commit, or only semver',
        ),
      ],
    }),
  submodules: z.boolean().describe('Also fetch the submodules, at the commits that the repository records.').optional(),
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

const http = z.object({
  url: text(8192, 'URL of a gzipped tar archive.'),
  digest: digest('The SHA-256 that the archive must have, as sha256:<hex>.').optional(),
  auth: auth.optional(),
});

const helmRepository = z.object({
  url: text(2048, 'URL of the repository: http or https for one with an index.yaml, or oci.').meta(
    cel(["self.matches('^(?i:https?|oci)://.')", 'must begin with http://, https:// or oci://']),
  ),
  chart: text(253, "The chart's name.").min(1),
  version: range(
    'A version, or a range whose highest version is used. Default: the highest that is no prerelease.',
  ).optional(),
  digest: digest("The SHA-256 that the chart's archive, or in a registry its manifest, must have.").optional(),
  auth: auth.optional(),
  passCredentials: z
    .boolean()
    .describe('Send the credentials also to another host that the index names for the chart.')
    .optional(),
});

const catalog = z.object({
  image: image.describe("The catalog's image. Its pull Secret and TLS settings serve for the bundles' images too."),
  package: text(253, "The operator's package.").min(1),
  channel: text(253, "Default: the package's default channel.").optional(),
  version: range("A version, or a range whose best version is used. Default: the channel's head.").optional(),
});

export const sourceSchema = z.object({
  type: text(63, 'Which member is set: image, git, configMaps, upload, http, helmRepository or catalog.'),
  image: image.describe('A container image or OCI artifact.').optional(),
  git: git.describe('A git repository.').optional(),
  configMaps: z.array(configMap).max(256).describe('ConfigMaps whose keys become files.').optional(),
  upload: z.object({}).describe('Content sent later, by rukpakctl run or an HTTP PUT.').optional(),
  http: http.describe('An archive on a web server.').optional(),
  helmRepository: helmRepository.describe('A chart in a Helm repository.').optional(),
  catalog: catalog.describe('An operator in an OLM catalog, for the registry provisioner.').optional(),
});

const isSet = (member: string): string =>
  member === 'configMaps' ? 'has(self.configMaps) && self.configMaps.size() > 0' : `has(self.${member})`;

const spelled = (member: string): string => (member === 'configMaps' ? 'configmaps' : member);

/** What RukPak's Bundle webhook and its oneOf checked, in the same words. */
export const checkedSourceSchema = sourceSchema.meta({
  'x-kubernetes-validations': [
    exactlyOne('spec.source', SOURCE_MEMBERS.map(isSet), `set exactly one of ${SOURCE_MEMBERS.join(', ')}`),
    ...SOURCE_MEMBERS.map((member): ValidationRule => ({
      rule: `self.type != '${member}' || ${isSet(member)}`,
      message: `bundle.spec.source.${spelled(member)} must be set for source type "${spelled(member)}"`,
    })),
  ],
});
