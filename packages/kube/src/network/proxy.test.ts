import { expect, test } from 'vitest';

import { proxyFor } from './proxy.js';

test.each([
  ['https://a.example', '', true],
  ['https://localhost:5000', '', false],
  ['https://127.0.0.2', '', false],
  ['https://[::1]', '', false],
  ['https://127.example', '', true],
  ['https://a.example', '*', false],
  ['https://a.example', 'b.example, A.example', false],
  ['https://x.a.example', 'a.example', false],
  ['https://xa.example', 'a.example', true],
  ['https://x.a.example', '*.a.example', false],
  ['https://a.example', '.a.example', true],
  ['https://a.example', 'a.example:443', false],
  ['https://a.example:8443', 'a.example:443', true],
  ['https://192.0.2.7', '192.0.2.0/24', false],
  ['https://192.0.2.7', '192.0.2.128/25,2001:db8::/32,192.0.2.0/99,2.7', true],
  ['https://[2001:db8::1]', '2001:db8::/32', false],
  ['https://[2001:db8::1]', '2001:db8::1', false],
  ['https://[2001:db8::1]:5000', '[2001:db8::1]:5000', false],
  ['http://a.example', '', false],
])('%s with NO_PROXY "%s" goes through HTTPS_PROXY: %s', (url, NO_PROXY, proxied) => {
  const proxy = proxyFor(new URL(url), { HTTPS_PROXY: 'proxy.example:3128', NO_PROXY });
  expect(proxy).toBe(proxied ? 'http://proxy.example:3128' : undefined);
});

test('lower-case variables count, and a bad one is not quoted', () => {
  const url = new URL('http://a.example');
  expect(proxyFor(url, { http_proxy: 'http://proxy.example' })).toBe('http://proxy.example');
  expect(proxyFor(url, { http_proxy: 'http://proxy.example', no_proxy: 'example' })).toBeUndefined();
  expect(() => proxyFor(url, { http_proxy: 'a:hidden@[' })).toThrow(
    /^the environment variable HTTP_PROXY is not a URL$/,
  );
});
