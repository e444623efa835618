import { createHash } from 'node:crypto';

import { MAX_BUNDLE_NAME, type BundleSource, type BundleTemplate } from '@rukpak/api';

import { canonicalJson, omitEmpty, type GoValue } from './canonical-json.js';

const MAX_JOINED_NAME = 63;

type Strings = readonly string[] | null;
type Auth = NonNullable<BundleSource['http']>['auth'];

/** An entry of a ClusterServiceVersion's `permissions` or `clusterPermissions`. */
export interface Permission {
  serviceAccountName?: string | null;
  rules?:
    | readonly {
        verbs?: Strings;
        apiGroups?: Strings;
        resources?: Strings;
        resourceNames?: Strings;
        nonResourceURLs?: Strings;
      }[]
    | null;
}

/** The hash that RukPak v0.16.0 gives a template, so that its Bundles are recognised. */
export function templateHash(template: BundleTemplate): string {
  return hashOf(canonicalTemplate(template));
}

export function bundleName(deployment: string, hash: string): string {
  return `${deployment}-${hash}`.slice(0, MAX_BUNDLE_NAME);
}

export function permissionHash(entry: Permission): string {
  return hashOf(canonicalPermission(entry));
}

/** Like RukPak, this forgets the dash when it measures, so the result can have 64 characters. */
export function joinName(base: string, suffix: string): string {
  const fits = base.length + suffix.length <= MAX_JOINED_NAME;
  return `${fits ? base : base.slice(0, Math.max(MAX_JOINED_NAME - 1 - suffix.length, 0))}-${suffix}`;
}

export function canonicalTemplate({ metadata = {}, spec }: BundleTemplate): string {
  return canonicalJson({
    metadata: {
      name: omitEmpty(metadata.name),
      namespace: omitEmpty(metadata.namespace),
      creationTimestamp: null,
      labels: omitEmpty(new Map(Object.entries(metadata.labels ?? {}))),
      annotations: omitEmpty(new Map(Object.entries(metadata.annotations ?? {}))),
      finalizers: omitEmpty(metadata.finalizers),
    },
    spec: { provisionerClassName: spec.provisionerClassName, source: sourceFields(spec.source) },
  });
}

export function canonicalPermission({ serviceAccountName, rules }: Permission): string {
  return canonicalJson({
    serviceAccountName: serviceAccountName ?? '',
    rules:
      rules?.map((rule) => ({
        verbs: rule.verbs ?? null,
        apiGroups: omitEmpty(rule.apiGroups),
        resources: omitEmpty(rule.resources),
        resourceNames: omitEmpty(rule.resourceNames),
        nonResourceURLs: omitEmpty(rule.nonResourceURLs),
      })) ?? null,
  });
}

function sourceFields({ type, image, git, configMaps, upload, http, helmRepository, catalog }: BundleSource): GoValue {
  return {
    type,
    image: image && imageFields(image),
    git: git && {
      repository: git.repository,
      directory: omitEmpty(git.directory),
      ref: {
        branch: omitEmpty(git.ref.branch),
        tag: omitEmpty(git.ref.tag),
        commit: omitEmpty(git.ref.commit),
        semver: omitEmpty(git.ref.semver),
      },
      auth: authFields(git.auth),
      submodules: omitEmpty(git.submodules),
    },
    configMaps: omitEmpty(
      configMaps?.map(({ configMap, path }) => ({
        configMap: { name: omitEmpty(configMap.name) },
        path: omitEmpty(path),
      })),
    ),
    upload: upload && {},
    http: http && { url: http.url, auth: authFields(http.auth), digest: omitEmpty(http.digest) },
    helmRepository: helmRepository && {
      url: helmRepository.url,
      chart: helmRepository.chart,
      version: omitEmpty(helmRepository.version),
      digest: omitEmpty(helmRepository.digest),
      auth: authFields(helmRepository.auth),
      passCredentials: omitEmpty(helmRepository.passCredentials),
    },
    catalog: catalog && {
      image: imageFields(catalog.image),
      package: catalog.package,
      channel: omitEmpty(catalog.channel),
      version: omitEmpty(catalog.version),
    },
  };
}

function imageFields(image: NonNullable<BundleSource['image']>): GoValue {
  return {
    ref: image.ref,
    pullSecret: omitEmpty(image.pullSecret),
    insecureSkipTLSVerify: omitEmpty(image.insecureSkipTLSVerify),
    certificateData: omitEmpty(image.certificateData),
    semver: omitEmpty(image.semver),
  };
}

function authFields(auth: Auth): GoValue {
  return { secret: { name: omitEmpty(auth?.secret?.name) }, insecureSkipVerify: omitEmpty(auth?.insecureSkipVerify) };
}

function hashOf(text: string): string {
  return BigInt(`0x${createHash('sha224').update(text).digest('hex')}`).toString(36);
}
