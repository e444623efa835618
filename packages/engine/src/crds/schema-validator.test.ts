import { expect, test } from 'vitest';

import { compileSchema } from './schema-validator.js';

test.each([
  ['a wrong type', { type: 'string' }, 1, ['size must be string']],
  ['an int-or-string', { 'x-kubernetes-int-or-string': true }, '50%', []],
  ['a nullable null', { type: 'string', nullable: true }, null, []],
  ['an exclusive bound', { type: 'integer', minimum: 1, exclusiveMinimum: true }, 1, ['size must be > 1']],
  ['an integer beyond 2^53', { type: 'integer' }, 2n ** 60n, []],
  ["a pattern in Go's own syntax", { type: 'string', pattern: '(?i)^a$' }, 'A', []],
  ['a missing field', { type: 'string' }, undefined, ["must have required property 'size'"]],
  ['a missing field with a default', { type: 'string', default: 'small' }, undefined, []],
])('%s', async (_what, schema, size, violations) => {
  const validate = await compileSchema({ type: 'object', required: ['size'], properties: { size: schema } });
  expect(validate({ size })).toEqual(violations);
});
