import { readdirSync } from 'node:fs';

import { ensureTestTools, runCommand, shippedPath } from '@rukpak/local-cluster';
import { beforeAll, expect, test } from 'vitest';

const cwd = shippedPath('.github', 'workflows');
let actionlint: string;

beforeAll(async () => void ({ actionlint } = await ensureTestTools()), 600_000);

test.each(readdirSync(cwd))('actionlint accepts %s', async (workflow) => {
  expect(await runCommand(actionlint, [workflow], { cwd })).toEqual({ code: 0, stdout: '', stderr: '' });
});
