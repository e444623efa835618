// Bundles the app in the working directory into one self-contained dist/main.js.
import { mkdir, rename, writeFile } from 'node:fs/promises';

import { build } from 'esbuild';

const { outputFiles } = await build({
  entryPoints: ['src/main.ts'],
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  write: false,
  // V8 keeps the source text in memory. Names stay, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  banner: {
    js: `#!/usr/bin/env node\nimport { createRequire as bundleRequire } from 'node:module'; const require = bundleRequire(import.meta.url);`,
  },
});

// Renamed into place, so that a process starting during a build never reads half a file.
await mkdir('dist', { recursive: true });
const partial = `dist/main.js.${process.pid}`;
await writeFile(partial, outputFiles[0].contents, { mode: 0o755 });
await rename(partial, 'dist/main.js');
