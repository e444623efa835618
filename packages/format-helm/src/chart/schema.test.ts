import { InvalidInput } from '@rukpak/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';

import { confineSchema } from './schema.js';

function confine(schema: unknown) {
  const { content, dropped } = confineSchema('values.schema.json', Buffer.from(JSON.stringify(schema)));
  return { schema: JSON.parse(content.toString()) as unknown, dropped };
}

test('a schema that refers only to itself is passed on byte for byte', () => {
  const content = Buffer.from(
    '{ "$schema": "http://json-schema.org/draft-07/schema#", "properties": {"$ref": {"$ref": "#/$defs/a"}} }',
  );
  expect(confineSchema('values.schema.json', content)).toEqual({ content, dropped: [] });
});

test('references to the web are dropped and reported', () => {
  const schema = {
    $schema: 'https://schemas.example/meta',
    properties: { a: { type: 'object', $ref: 'https://schemas.example/k8s.json#/definitions/a' } },
  };
  expect(confine(schema)).toEqual({
    schema: { properties: { a: { type: 'object' } } },
    dropped: ['https://schemas.example/meta', 'https://schemas.example/k8s.json'],
  });
});

test('references to bundled schemas become pointers, and so still check', () => {
  const bundled = { $defs: { port: { type: 'integer' } }, items: { $ref: '#/$defs/port' } };
  const schema = {
    $id: 'https://schemas.example/values.json',
    properties: { a: { $ref: 'ports.json' }, b: { $ref: 'values.json#/properties/a' } },
    $defs: { 'a/b': { $id: 'https://schemas.example/ports.json', ...bundled } },
  };
  expect(confine(schema)).toEqual({
    schema: {
      $id: schema.$id,
      properties: { a: { $ref: '#/%24defs/a~1b' }, b: { $ref: '#/properties/a' } },
      $defs: { 'a/b': { ...bundled, items: { $ref: '#/%24defs/a~1b/$defs/port' } } },
    },
    dropped: [],
  });
});

test.each(['file:///srv/a.json', 'other.json', '/srv/a.json', 'FILE:a'])('a reference to %s is refused', ($ref) => {
  expect(() => confine({ properties: { a: { $ref } } })).toThrow(`$ref "${$ref}" names a file`);
});

test('whatever the schema, no reference in the result leaves the document', () => {
  const address = fc.constantFrom(
    '#',
    '#/a',
    '#a',
    '',
    'a.json',
    '//b.example/a',
    'https://a.example/a#/a',
    'file:///a',
  );
  const key = fc.constantFrom('$ref', '$dynamicRef', '$recursiveRef', '$id', 'id', '$schema', 'default', 'a');
  const { node } = fc.letrec((tie) => ({
    node: fc.oneof({ maxDepth: 4 }, address, fc.dictionary(key, tie('node')), fc.array(tie('node'), { maxLength: 2 })),
  }));
  fc.assert(
    fc.property(fc.dictionary(key, node), (schema) => {
      let text = '';
      try {
        text = JSON.stringify(confine(schema).schema);
      } catch (error) {
        expect(error).toBeInstanceOf(InvalidInput);
      }
      expect(text).not.toMatch(/(\$ref|Ref)":"[^#]|\$schema":"/);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
