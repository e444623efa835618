import fc from 'fast-check';
import { expect, test } from 'vitest';

import { InvalidInput } from '../../failure.js';
import { credentialsFor } from './pull-secret.js';
import { locationsOf, nameOf, parseReference } from './reference.js';

const digest = `sha256:${'a'.repeat(64)}`;

test.each([
  ['demo', 'docker.io', 'library/demo', 'latest'],
  ['demo:5000', 'docker.io', 'library/demo', '5000'],
  ['team/demo:v1', 'docker.io', 'team/demo', 'v1'],
  ['index.docker.io/demo', 'docker.io', 'library/demo', 'latest'],
  ['localhost/demo', 'localhost', 'demo', 'latest'],
  ['registry:5000/a/b__c--d', 'registry:5000', 'a/b__c--d', 'latest'],
  ['[::1]:5000/demo:v1', '[::1]:5000', 'demo', 'v1'],
  [`R.example/demo:v1@${digest}`, 'r.example', 'demo', digest],
  ['oci://r.example/charts/web:1.0.0+build', 'r.example', 'charts/web', '1.0.0_build'],
])('%s', (ref, registry, path, version) => {
  expect(parseReference(ref)).toEqual({ registry, path, version });
});

test.each([
  '',
  'Demo',
  'r.example/',
  'r.example/../a',
  'a:',
  'a:v?x',
  'a@sha256:abc',
  'https://r.example/a',
  'r:99999/a',
])('%j is refused', (ref) => expect(() => parseReference(ref)).toThrow(/^image.ref ".*" is not valid/));

test('a login in a reference is not quoted', () => {
  expect(() => parseReference('a:hidden@r.example/demo')).toThrow(/^image.ref is not valid/);
});

test('a reference is refused, or gives a URL path that needs no escaping and a name that reads back', () => {
  const ref = fc.string({
    unit: fc.constantFrom('a', 'b', '1', '.', '/', '/', ':', '-', '_', '?', '%', '..', 'r.io/'),
  });
  fc.assert(
    fc.property(ref, (text) => {
      let parsed;
      try {
        parsed = parseReference(text);
      } catch (error) {
        return void expect(error).toBeInstanceOf(InvalidInput);
      }
      const path = `/v2/${parsed.path}/manifests/${parsed.version}`;
      expect(new URL(`https://${parsed.registry}${path}`).pathname).toBe(path);
      expect(parseReference(`${nameOf(parsed)}:${parsed.version}`)).toEqual(parsed);
    }),
    { seed: 4, numRuns: 2000 },
  );
});

test.each([
  ['demo', 'docker.io', 'mirror', ['mirror/library/demo']],
  ['demo', 'index.docker.io/', 'https://m.example/hub/', ['m.example/hub/library/demo']],
  ['r.example/team/demo', 'r.example/team', 'm.example/t', ['m.example/t/demo']],
  ['r.example/team/demo', 'r.example/team/demo', 'm.example/d', ['m.example/d']],
  ['r.example/teams/demo', 'r.example/team', 'm.example', []],
  ['r.example:5000/demo', 'r.example', 'm.example', []],
])('%s with the mirror %s=%s', (ref, from, to, mirrored) => {
  const reference = parseReference(ref);
  expect(locationsOf(reference, [{ from, to }]).map(nameOf)).toEqual([...mirrored, nameOf(reference)]);
});

test.each([
  ['demo', 'https://index.docker.io/v1/'],
  ['r.example/demo', 'r.example'],
  ['r.example/team/demo', 'r.example/team'],
  ['r.example/teams/demo', 'r.example/team'],
  ['r.example/other/demo', 'r.example'],
  ['s.example/demo', '*.example'],
  ['a.s.example/demo', undefined],
  ['r.example:5000/demo', undefined],
  ['rxexample.org/demo', undefined],
])('%s is first pulled with the entry %s', (ref, key) => {
  const keys = ['*.example', 'r.example', 'r.example/team', 'r.example.org', 'https://index.docker.io/v1/'];
  const entries = Object.fromEntries(keys.map((username) => [username, { username, password: 'p' }]));
  expect(credentialsFor({ name: 'pull', entries }, parseReference(ref))[0]?.login?.username).toBe(key);
});
