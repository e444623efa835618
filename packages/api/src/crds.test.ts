import { expect, test } from 'vitest';

import { customResourceDefinitions } from './crds.js';

function undescribed(schema, path) {
  if (schema.items) return undescribed(schema.items, `${path}[]`);
  return Object.entries(schema.properties ?? {}).flatMap(([name, field]) => [
    ...(field.description ? [] : [`${path}.${name}`]),
    ...undescribed(field, `${path}.${name}`),
  ]);
}

test.each(customResourceDefinitions())('every field of $metadata.name has a description', ({ spec }) => {
  // The API server allows none on an object's own metadata.
  expect(undescribed(spec.versions[0].schema.openAPIV3Schema, '')).toEqual(['.metadata', '.metadata.name']);
});
