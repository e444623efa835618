import fc from 'fast-check';
import { expect, test } from 'vitest';

import { redact } from './redact.js';

const secretOf = (value) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { namespace: 'shop', name: 'admin' },
  data: { password: Buffer.from(value).toString('base64') },
});

test('a value goes whether it is quoted plain, escaped or encoded', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme', minLength: 12 }), (value) => {
      const secret = secretOf(value);
      for (const form of [value, JSON.stringify(value).slice(1, -1), secret.data.password])
        expect(redact(form, [secret])).toBe('[redacted]');
    }),
    { seed: 1 },
  );
});

test("a value that is also an object's name stays, or the message could not name the object", () => {
  expect(redact('Secret shop/admin is invalid', [secretOf('admin')])).toBe('Secret shop/admin is invalid');
});
