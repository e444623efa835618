import { expect, test } from 'vitest';

import { parseRemote, parseRef } from './remote.js';

test.each([
  ['https://a:b@git.example/team/repo.git', 'http', 'https://git.example/team/repo.git'],
  ['HTTP://git.example:8080/a b', 'http', 'http://git.example:8080/a%20b'],
  ['ssh://git@git.example:2222/repo', 'ssh', 'ssh://git@git.example:2222/repo'],
  ['git@git.example:team/repo.git', 'ssh', 'git@git.example:team/repo.git'],
  ['git.example:/srv/repo', 'ssh', 'git.example:/srv/repo'],
])('%s is reached by %s', (repository, transport, address) => {
  expect(parseRemote(repository)).toMatchObject({ transport, address });
});

test.each([
  '',
  '/srv/repo',
  './a:b',
  'file:///srv/repo',
  'git://git.example/repo',
  'ext::true',
  '--upload-pack=true',
  '-oOption=x:repo',
  'ssh://-oOption=x/repo',
  'git@-oOption=x:repo',
  'git.example:--help',
  'ssh://a:password@git.example/repo',
  'git.example:repo\nother',
])('repository %j is refused', (repository) => {
  expect(() => parseRemote(repository)).toThrow(/^git.repository must be an http, https or ssh URL/);
});

test.each(['a:refs/heads/b', '*', 'a..b', 'a b', 'a^', 'a@{1}', '/a', 'a/', '.a', 'a.lock'])(
  'branch %j is refused',
  (branch) => expect(() => parseRef({ branch })).toThrow('is not a valid branch name'),
);

test('a commit must be written in full', () => {
  expect(() => parseRef({ commit: 'abc1234' })).toThrow('full hash');
  expect(parseRef({ commit: 'A'.repeat(40) }).name).toBe('a'.repeat(40));
  expect(parseRef({ tag: 'release/v1.0+é' }).refspecSource).toBe('refs/tags/release/v1.0+é');
});
