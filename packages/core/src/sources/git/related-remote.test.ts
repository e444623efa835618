import { expect, test } from 'vitest';

import { isSameServer, submoduleRemote } from './related-remote.js';
import { parseRemote } from './remote.js';

test.each([
  ['https://h.test/team/app.git', '../lib.git', 'https://h.test/team/lib.git'],
  ['https://h.test/team/app/', '../../other/lib', 'https://h.test/other/lib'],
  ['https://u:p@h.test:8443/team/app', './lib', 'https://h.test:8443/team/app/lib'],
  ['git@h.test:team/app.git', '../lib.git', 'git@h.test:team/lib.git'],
  ['git@h.test:/srv/app.git', '../lib.git', 'git@h.test:/srv/lib.git'],
  ['ssh://me@h.test:2222/team/app', '../lib', 'ssh://me@h.test:2222/team/lib'],
  ['https://h.test/team/app', 'git@h.test:team/lib.git', 'https://h.test/team/lib.git'],
  ['https://h.test/team/app', 'git@other.test:team/lib.git', 'git@other.test:team/lib.git'],
  ['git@h.test:team/app', 'https://h.test/team/lib', 'https://h.test/team/lib'],
])('from %s, the submodule %s is %s', (parent, url, address) => {
  expect(submoduleRemote(url, parseRemote(parent)).address).toBe(address);
});

test.each([
  'file:///srv/lib',
  '/srv/lib',
  'lib',
  'ext::sh -c id',
  'git://h.test/lib',
  '-oX=y:z',
  '../../../x.test/lib',
])('the submodule %s is refused', (url) => {
  expect(() => submoduleRemote(url, parseRemote('https://h.test/team/app'))).toThrow('its url in .gitmodules');
});

test.each([
  ['https://h.test/a', 'https://H.test:443/b', true],
  ['https://h.test/a', 'http://h.test/a', false],
  ['https://h.test/a', 'https://h.test:8443/a', false],
  ['https://h.test/a', 'https://h.test.other.test/a', false],
  ['git@h.test:a', 'ssh://me@h.test:22/b', true],
  ['git@h.test:a', 'ssh://git@h.test:2222/a', false],
  ['git@h.test:a', 'https://h.test/a', false],
])('%s and %s share a login: %s', (a, b, shared) => {
  expect(isSameServer(parseRemote(a), parseRemote(b))).toBe(shared);
});
