import { parseManifests } from '@rukpak/kube';
import fc from 'fast-check';
import { expect, test } from 'vitest';

import { checkDeclarations, type Remarks } from './check-declarations.js';

const DEPLOYMENT = `apiVersion: core.rukpak.io/v1alpha1
kind: BundleDeployment
metadata: {name: web}
spec:
  provisionerClassName: core-rukpak-io-helm
  installNamespace: web
  approval: WhenRisky
  follow: {interval: 5m}
  config:
    values: "a: 1"
    valuesFrom: [{kind: Secret, name: login, key: login.yaml}]
  template:
    spec:
      provisionerClassName: core-rukpak-io-helm
      source:
        type: git
        git: {repository: "https://git.example.com/web.git", directory: chart, ref: {semver: ">=1.2.0 <2.0.0"}}
`;
const NOTHING = { errors: [], warnings: [], notes: [] };
const withSource = (source: string): [RegExp, string] => [/type: git\n.*/, source.replace('; ', '\n        ')];

async function check(text: string, ownClasses?: string[]): Promise<Remarks> {
  const manifests = await parseManifests('web.yaml', text);
  const origins = new Map(manifests.map(({ object, origin }) => [object, origin]));
  return checkDeclarations({ objects: [...origins.keys()], origins }, ownClasses);
}

test.each<[RegExp | string, string]>([
  ['', ''],
  ['approval: WhenRisky', 'approval:'],
  withSource('type: upload; upload: {}'),
  withSource('type: helmRepository; helmRepository: {url: "OCI://example.com/a", chart: a, version: 1.x}'),
  withSource('type: configMaps; configMaps: [{configMap: {name: a}, path: a/../b}]'),
  withSource('type: image; image: {ref: "example.com:5000/a", semver: ^1}'),
  withSource(`type: http; http: {url: "https://example.com", digest: "sha256:${'a'.repeat(64)}"}`),
  [/core\.rukpak\.io([^]*)template/g, 'fleet.cattle.io$1other'],
])('%s as %s is valid', async (from, to) => {
  expect(await check(DEPLOYMENT.replaceAll(typeof from === 'string' ? from : new RegExp(from, 'g'), to))).toEqual(
    NOTHING,
  );
});

test.each<[RegExp | string, string, string]>([
  ['installNamespace', 'instalNamespace', 'spec.instalNamespace is not a field: did you mean installNamespace?'],
  ['installNamespace', 'namespace', 'spec.namespace is not a field: did you mean installNamespace?'],
  ['repository', 'repo', 'spec.template.spec.source.git.repo is not a field: did you mean repository?'],
  ['approval: WhenRisky', 'source: {}', 'spec.source is not a field: move it to spec.template.spec.source'],
  ['approval: WhenRisky', 'values: {}', 'spec.values is not a field: use spec.config.values'],
  ['approval: WhenRisky', 'dependsOn: [db]', 'Its keys are name'],
  ['approval: WhenRisky', 'colour: red', 'spec.colour is not a field: the fields here are provisionerClassName, '],
  ['{name: web}', '{name: web, lables: {}}', 'metadata.lables is not a field: did you mean labels?'],
  ['\nspec:', '\nspecs:', 'specs is not a field: did you mean spec?'],
  ['name: web', 'name: Web', 'metadata.name must be at most 45 lower-case letters'],
  ['kind: BundleDeployment', 'kind: Bundledeployment', 'did you mean BundleDeployment?'],
  ['rukpak.io/', 'rukpack.io/', 'write core.rukpak.io/v1alpha1'],
  ['v1alpha1', 'v1alpha2', 'write core.rukpak.io/v1alpha1'],
  ['io-helm', 'io-hlem', 'spec.provisionerClassName is core-rukpak-io-hlem: did you mean core-rukpak-io-helm?'],
  ['core-rukpak-io-helm', 'core.rukpak.io/helm', 'did you mean core-rukpak-io-helm?'],
  ['core-rukpak-io-helm', 'helm', 'did you mean core-rukpak-io-helm?'],
  ['io-helm', 'io-plain', 'core-rukpak-io-plain does not install what core-rukpak-io-helm unpacks'],
  ['type: git', 'type: gti', 'spec.template.spec.source.type cannot be "gti": did you mean git?'],
  ['type: git', 'type: image', 'must be set for source type "image"'],
  ['WhenRisky', 'whenrisky', 'spec.approval cannot be "whenrisky": did you mean WhenRisky?'],
  ['approval: WhenRisky', 'suspend: "true"', 'spec.suspend must be true or false'],
  ['semver: ">=1.2.0 <2.0.0"', 'commit: abc1234', 'spec.template.spec.source.git.ref.commit "abc1234" must be a full'],
  ['repository: "https://', 'repository: "', 'spec.template.spec.source.git.repository must be an http, https or ssh'],
  ['semver: ">=1.2.0 <2.0.0"', 'tag: 1.0', 'git.ref.tag must be text: put it in quotes'],
  ['semver:', 'tag: v1, semver:', 'git.ref: set exactly one of branch, tag and commit'],
  ['>=1.2.0 <2.0.0', 'newest', 'git.ref.semver: is not a range'],
  ['directory: chart', 'directory: ../chart', 'must stay inside the bundle'],
  ['directory: chart', 'directory: /chart', 'source.git.directory: path "/chart" leaves the bundle root'],
  [...withSource('type: helmRepository; helmRepository: {url: "oci://example.com/a:1", chart: a}'), 'must end before'],
  [...withSource('type: helmRepository; helmRepository: {url: "oci://example.com:5", chart: "a:1"}'), 'a name alone'],
  [...withSource('type: helmRepository; helmRepository: {url: "oci://u:p@example.com", chart: a}'), 'takes no login'],
  [...withSource('type: helmRepository; helmRepository: {url: "oci://example.com/A", chart: a}'), 'lower-case'],
  ['5m', '5 minutes', 'spec.follow.interval is not valid'],
  ['5m', '10ms', 'must be at least 1s'],
  [...withSource('type: helmRepository; helmRepository: {url: example.com, chart: a}'), 'must begin with http://'],
  [...withSource('type: catalog; catalog: {image: {ref: a}, package: a}'), 'only core-rukpak-io-registry reads'],
  ['values:', 'value:', 'spec.config.value is not a setting of helm+v3: did you mean values?'],
  ['values: "a: 1"', 'replicas: 3', "a chart's values go under spec.config.values"],
  ['"a: 1"', '"a: ["', 'spec.config.values:1'],
  ['kind: Secret', 'kind: secret', 'valuesFrom[0].kind: must be Secret or ConfigMap'],
  [/io-helm/g, 'io-kustomize', 'spec.config.values is not a setting of kustomize+v1'],
  ['approval: WhenRisky', 'patches: [{patch: "a: ["}]', 'spec.patches[0].patch:1'],
  ['approval: WhenRisky', 'healthChecks: [{kind: A, healthy: "a =="}]', 'healthChecks[0]'],
  ['kind: Bundle', 'kind: NamespacedBundle', 'spec.serviceAccount is missing'],
  ['kind: BundleDeployment', 'kind: Bundle', 'spec.source is missing'],
])('%s as %s is refused: %s', async (from, to, says) => {
  const { errors } = await check(DEPLOYMENT.replace(from, to));
  expect(errors).toContainEqual(expect.stringContaining(says));
  expect(errors[0]).toMatch(/^web\.yaml:1: \w+ "web": /i);
});

test("somebody's own provisioner is no error, and its config is its own affair", async () => {
  const own = (id: string): string => DEPLOYMENT.replaceAll('core-rukpak-io-helm', id).replace('values:', 'value:');
  const noted = { ...NOTHING, notes: [expect.stringContaining('is taken to be a provisioner of your own')] };
  expect(await check(own('acme-env'))).toEqual(noted);
  expect(await check(own('core-rukpak-io-help'), ['core-rukpak-io-help'])).toEqual(noted);
});

test('a namespace on a BundleDeployment is a warning', async () => {
  const { warnings } = await check(DEPLOYMENT.replace('{name: web}', '{name: web, namespace: web}'));
  expect(warnings).toEqual([expect.stringContaining('use spec.installNamespace')]);
});

test('a setting that is only ignored is a warning', async () => {
  expect(await check(DEPLOYMENT.replace('values:', 'colour:'))).toEqual({
    ...NOTHING,
    warnings: [expect.stringContaining('spec.config.colour is ignored')],
  });
});

test('any JSON in any place gives remarks, and never a crash', async () => {
  const place = fc.constantFrom(
    ...(DEPLOYMENT.split('\nspec:')[1]?.match(/(?<=\w: )(\{.*\}|\[.*\]|[^{[\n]+)$/gm) ?? []),
  );
  const property = fc.asyncProperty(place, fc.jsonValue({ maxDepth: 2 }), async (from, value) => {
    const { errors } = await check(
      DEPLOYMENT.replace(`: ${from}\n`, () => `: ${JSON.stringify(value).replace(/[^ -~]/g, '')}\n`),
    );
    expect(errors.filter((error) => !error.startsWith('web.yaml:1: '))).toEqual([]);
  });
  await fc.assert(property, { seed: 20, numRuns: 150 });
});
