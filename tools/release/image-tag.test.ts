import { readFileSync } from 'node:fs';

import { PROVISIONER_NAMES, shippedPath } from '@rukpak/local-cluster';
import { expect, test } from 'vitest';
import { parse } from 'yaml';

import { parseReleaseTag, withReleasedImage } from './image-tag.js';

test.each(PROVISIONER_NAMES)('a tag of the %s provisioner sets its image and changes nothing else', (name) => {
  const app = `${name}-provisioner`;
  const release = parseReleaseTag(`${app}@1.2.0`);
  const before = readFileSync(shippedPath(release.kustomization), 'utf8');
  const after = withReleasedImage(before, release, 'registry.test/team');

  expect(parse(after).images).toEqual([{ name: app, newName: `registry.test/team/${app}`, newTag: '1.2.0' }]);
  expect(after.split('newName')[0]).toBe(before.split('newName')[0]);
});

test.each(['v1.2.0', 'helm-provisioner@1.2', 'core@1.2.0', 'helm-provisioner@1.2.0;x'])('%s is no release', (tag) => {
  expect(() => parseReleaseTag(tag)).toThrow('is not a release tag');
});

test('an unset repository is refused', () => {
  expect(() => withReleasedImage('', parseReleaseTag('helm-provisioner@1.2.0'), '')).toThrow('not an image repository');
});
