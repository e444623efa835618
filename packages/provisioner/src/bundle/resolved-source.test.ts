import { expect, test } from 'vitest';

import { resolvedSourceOf } from './resolved-source.js';

test.each([
  { imageId: 'example.com/shop@sha256:ab', ref: 'example.com/shop@sha256:ab' },
  { imageId: 'docker-pullable://example.com/shop@sha256:ab', ref: 'example.com/shop@sha256:ab' },
  { imageId: 'sha256:ab', ref: 'example.com/shop:v1' },
])('the image ID $imageId is fetched as $ref, with the pull secret', ({ imageId, ref }) => {
  const source = { type: 'image', image: { ref: 'example.com/shop:v1', pullSecret: 'login' } };
  const status = { resolvedSource: { type: 'image', image: { ref: imageId } } };
  expect(resolvedSourceOf({ spec: { source }, status })?.image).toEqual({
    ref,
    pullSecret: 'login',
  });
});
