import { readFileSync } from 'node:fs';

import { expect, test } from 'vitest';

import { generatedFiles } from './generated-files.js';

test.each([...generatedFiles()])('%s is current: run `npm run generate` if not', (path, content) => {
  expect(readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8')).toBe(content);
});
