import { expect, test } from 'vitest';

import { droppedFields, prunedFields } from './pruned-fields.js';

const object = (properties, more?) => ({ type: 'object', properties, ...more });
const number = { type: 'integer' };
const open = { 'x-kubernetes-preserve-unknown-fields': true };

test.each([
  ['keeps the field', { a: 1 }, object({ a: number }), []],
  ['drops the field', { a: 1, b: 0 }, object({ a: number }), ['spec.b']],
  ['keeps unknown fields', { b: { c: 1 } }, object({}, open), []],
  ['closes a map within an open one', { a: { b: 1 }, c: 1 }, object({ a: object({}) }, open), ['spec.a.b']],
  ["drops a field of a list's entries", { a: [{ b: 1 }] }, object({ a: { items: object({}) } }), ['spec.a.0.b']],
  ["drops a field of a map's values", { a: { b: 1 } }, { additionalProperties: object({}) }, ['spec.a.b']],
  ['drops a field that has its default', { usual: 7 }, object({}), []],
  ['drops a field that differs from its default', { usual: 8 }, object({}), ['spec.usual']],
])('a schema that %s', (_when, spec, schema, want) => {
  const before = object({ spec: object({ usual: { default: 7 } }, open) });
  const resource = { apiVersion: 'a/v1', kind: 'A', metadata: { name: 'a' }, spec };
  expect(prunedFields(resource, before, object({ spec: schema })).map((path) => path.join('.'))).toEqual(want);
});

test('without resources, every field that the schema loses counts', () => {
  const before = object({ spec: object({ a: number, b: { items: object({ c: number }) }, d: object({}, open) }) });
  const after = object({ spec: object({ a: number, b: { items: object({}) }, d: object({}), e: number }) });
  expect(droppedFields(before, after).map((path) => path.join('.'))).toEqual(['spec.b.0.c', 'spec.d.*']);
  expect(droppedFields(before, before)).toEqual([]);
});
