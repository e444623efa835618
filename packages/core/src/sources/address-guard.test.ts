import { expect, test } from 'vitest';

import { mayReach, parseAllowRule } from './address-guard.js';

const reaches = (rules, address, host = 'git.example.com', port = 443) =>
  mayReach(rules.map(parseAllowRule), { host, port, address });

test.each([
  ...['127.0.0.1', '127.255.0.9', '0.0.0.0', '10.1.2.3', '172.16.0.1', '172.31.255.255', '192.168.1.1', '100.64.0.1'],
  ...['169.254.0.7', '224.0.0.1', '255.255.255.255', '::', '::1', 'fe80::1%eth0', 'fd00::1', 'fc00::1'],
  ...['::ffff:127.0.0.1', '::ffff:a01:203', '64:ff9b::a01:203', '::7f00:1'],
])('%s is refused unless it is listed', (address) => {
  expect([reaches([], address), reaches(['git.example.com'], address)]).toEqual([false, true]);
});

test.each(['192.0.2.1', '172.32.0.1', '100.128.0.1', '2001:db8::1', '::ffff:192.0.2.1', '64:ff9b::c000:201'])(
  '%s is public',
  (address) => {
    expect(reaches([], address)).toBe(true);
  },
);

test.each([
  ['10.0.0.0/8', '10.1.2.3', true],
  ['10.0.0.0/16', '10.1.2.3', false],
  ['10.1.2.3', '::ffff:10.1.2.3', true],
  ['10.1.2.3:443', '10.1.2.3', true],
  ['10.1.2.3:22', '10.1.2.3', false],
  ['fd00::/8', 'fd00::1', true],
  ['[fd00::1]:443', 'fd00::1', true],
  ['*.Example.com', '10.1.2.3', true],
  ['*.git.example.com', '10.1.2.3', false],
  ['example.com', '10.1.2.3', false],
])('%s allows %s: %s', (rule, address, expected) => {
  expect(reaches([rule], address)).toBe(expected);
});

test.each(['https://git.example.com', '10.0.0.0/33', '10.0.0.0/', '*', 'a b'])('%s is no rule', (text) => {
  expect(() => parseAllowRule(text)).toThrow();
});
