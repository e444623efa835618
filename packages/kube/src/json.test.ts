import fc from 'fast-check';
import { expect, test } from 'vitest';

import { parseJson, stringifyJson } from './json.js';

test('any JSON reads as it does natively, beside 64-bit integers that stay exact', () => {
  const big = fc.oneof(fc.bigInt(2n ** 53n, 2n ** 63n - 1n), fc.bigInt(-(2n ** 63n), -(2n ** 53n)));
  const small = fc.oneof(fc.string(), fc.integer(), fc.double({ min: -1e9, max: 1e9, noNaN: true }), fc.boolean());
  fc.assert(
    fc.property(big, fc.array(small), (integer, others) => {
      const value = { integer, quoted: `":${integer},"\\`, others: JSON.parse(JSON.stringify(others)) };
      const text = stringifyJson(value);
      expect(text).toContain(`{"integer":${integer},`);
      expect(parseJson(text)).toEqual(value);
    }),
    { seed: 1 },
  );
});
