import { ApiError, CONFIG_MAP } from '@rukpak/kube';
import { expect, test } from 'vitest';

import { explain } from './errors.js';

test.each([
  { message: 'namespaces "shop" not found', hasRemedy: true },
  { message: 'configmaps "settings" not found', hasRemedy: false },
])('$message says to create the Namespace: $hasRemedy', ({ message, hasRemedy }) => {
  const failure = explain(
    { ...CONFIG_MAP, namespace: 'shop', name: 'settings' },
    new ApiError(404, 'NotFound', message),
  );
  expect(failure.message).toContain(`required resource not found: ConfigMap shop/settings: ${message}`);
  expect(failure.message.includes('create that Namespace')).toBe(hasRemedy);
});
