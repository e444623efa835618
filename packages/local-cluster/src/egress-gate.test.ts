import { expect, test } from 'vitest';

import { loopbackTarget } from './egress-gate.js';

test.each([
  { address: '127.0.0.1:443', host: '127.0.0.1' },
  { address: 'localhost:443', host: '127.0.0.1' },
  { address: '[::1]:443', host: '::1' },
  { address: '192.0.2.1:443', host: undefined },
  { address: 'hook.default.svc:443', host: undefined },
  { address: '127.0.0.1.invalid:443', host: undefined },
  { address: '127.0.0.1:99999', host: undefined },
  { address: '', host: undefined },
])('"$address" leads to $host', ({ address, host }) => {
  expect(loopbackTarget(address)).toEqual(host && { host, port: 443 });
});
