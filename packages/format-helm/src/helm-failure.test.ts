import { InvalidInput } from '@rukpak/core';
import { toYaml } from '@rukpak/kube';
import fc from 'fast-check';
import { expect, test } from 'vitest';

import { helmFailure } from './helm-failure.js';

const layer = (values: object, fromSecret: boolean) => ({ origin: 'values', text: toYaml(values), fromSecret });

test.each([
  { stderr: 'Error: execution error at (shop/templates/a.yaml:1:3): set a host', permanent: true },
  { stderr: 'Error: execution error at (shop/templates/a.yaml:1:3): removed from Kubernetes 1.25', permanent: true },
  { stderr: 'Error: parse error at (shop/templates/a.yaml:1): function "env" not defined', permanent: true },
  { stderr: "Error: values don't meet the specifications of the schema(s)", permanent: true },
  { stderr: 'runtime: goroutine stack exceeds its limit\nfatal error: stack overflow\n\ngoroutine 1', permanent: true },
  { stderr: 'Error: could not get server version from Kubernetes: connection refused', permanent: false },
  { stderr: 'Error: UPGRADE FAILED: could not get apiVersions from Kubernetes: EOF', permanent: false },
  { stderr: 'Error: template: a.yaml:1:6: error calling lookup: secrets "a" is forbidden', permanent: false },
  { stderr: 'Error: unknown flag: --take-ownership', permanent: false },
  { stderr: '', permanent: false },
])('permanent is $permanent for $stderr', ({ stderr, permanent }) => {
  expect(helmFailure(stderr, []) instanceof InvalidInput).toBe(permanent);
});

test('the message is one line, without the log before it', () => {
  const stderr =
    'level=WARN msg="deprecated"\nError: UPGRADE FAILED: a.yaml:4:59\n  executing "a.yaml":\n    nil pointer\n';
  expect(helmFailure(stderr, []).message).toBe('render chart: a.yaml:4:59 executing "a.yaml": nil pointer');
});

test('a lookup of a kind that is not served reads as any other unknown kind does', () => {
  const stderr = 'Error: error calling lookup: unable to get apiresource from unstructured: shop/v1, Kind=Cart';
  expect(helmFailure(stderr, []).message).toMatch(/^required resource not found: .*Kind=Cart/);
});

test.each([
  { values: { host: 'db.internal' }, fromSecret: true, said: "'db.internal' is bad", shown: "'[redacted]' is bad" },
  { values: { host: 'db.internal' }, fromSecret: false, said: "'db.internal' is bad", shown: "'db.internal' is bad" },
  {
    values: { auth: { user: ['hunter2'] } },
    fromSecret: false,
    said: 'aHVudGVyMg== hunter2',
    shown: '[redacted] [redacted]',
  },
  {
    values: { env: [{ name: 'API_TOKEN', value: 'hunter2' }] },
    fromSecret: false,
    said: 'hunter2',
    shown: '[redacted]',
  },
  { values: { url: 'pg://a:hunter2@db' }, fromSecret: false, said: 'pg://a:hunter2@db', shown: '[redacted]' },
  { values: { pin: 12345678 }, fromSecret: true, said: 'got 1.2345678e+07', shown: 'got [redacted]' },
  { values: { pin: '12' }, fromSecret: true, said: "a.yaml:12: '12'", shown: "a.yaml:12: '[redacted]'" },
  { values: { a: 'abcdef', b: 'defghi' }, fromSecret: true, said: '<abcdefghi>', shown: '<[redacted]>' },
  { values: { pem: 'first\nsecond' }, fromSecret: true, said: 'second', shown: '[redacted]' },
])('$said is shown as $shown', ({ values, fromSecret, said, shown }) => {
  expect(helmFailure(`Error: ${said}`, [layer(values, fromSecret)]).message).toBe(`render chart: ${shown}`);
});

test('no value of a Secret survives, plain or quoted', () => {
  fc.assert(
    fc.property(fc.string(), fc.string(), (before, after) => {
      const secret = `${before}hunter2${after}`;
      const { message } = helmFailure(`Error: ${secret} or ${JSON.stringify(secret)}`, [layer({ secret }, true)]);
      expect(message).not.toContain('hunter2');
    }),
    { seed: 1 },
  );
});
