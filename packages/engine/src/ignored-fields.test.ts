import { expect, test } from 'vitest';

import { ignoredPaths, withLiveValues } from './ignored-fields.js';

const deployment = (spec) => ({ apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web' }, spec });

test.each([
  [{}, true],
  [{ group: 'apps', kind: 'Deployment', name: 'web' }, true],
  [{ group: '' }, false],
  [{ name: 'other' }, false],
  [{ namespace: 'shop' }, false],
])('the rule %o applies: %s', (rule, applies) => {
  const paths = ignoredPaths([{ ...rule, jsonPointers: ['/a~1b/c~01'] }], deployment({}));
  expect(paths).toEqual(applies ? [['a/b', 'c~1']] : []);
});

test('a field that an upgrade changes is not ignored', () => {
  const rules = [{ jsonPointers: ['/spec/replicas', '/spec/paused'] }];
  const [previous, next] = [1, 2].map((replicas) => deployment({ replicas, paused: true }));
  expect(ignoredPaths(rules, next, previous)).toEqual([['spec', 'paused']]);
});

test('a live value is found by name when a sidecar has shifted it', () => {
  const main = (image) => ({ name: 'main', image });
  const live = deployment({ containers: [{ name: 'sidecar', image: 'proxy' }, main('edited')] });
  const path = ['spec', 'containers', '0', 'image'];
  expect(withLiveValues(deployment({ containers: [main('declared')] }), live, [path])).toEqual(
    deployment({ containers: [main('edited')] }),
  );
});
