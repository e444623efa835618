// Bundles the app in the working directory into one self-contained dist/main.js.
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';

import { build } from 'esbuild';

// A thread that loaded main.js would run the whole app, so its code is bundled apart and embedded as text.
const embedWorkerScript = {
  name: 'embed-worker-script',
  setup(bundler) {
    bundler.onLoad({ filter: /[\\/]worker-script\.js$/ }, async ({ path }) => {
      const { workerScript } = await import(pathToFileURL(path));
      return { contents: `export const workerScript = async () => ${JSON.stringify(await workerScript())};` };
    });
  },
};

// client-node's kubeconfig reader imports these only to make API clients and to parse YAML, which we never ask of it.
// They would be a quarter of the bundle, and all of it is evaluated at start-up.
const omitUnusedImports = {
  name: 'omit-unused-imports',
  setup(bundler) {
    bundler.onResolve({ filter: /^(node-fetch|js-yaml|\.\/gen\/index\.js)$/ }, ({ path, importer }) =>
      /client-node[\\/]dist[\\/]config\.js$/.test(importer) ? { path, namespace: 'omitted' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'omitted' }, () => ({ contents: 'module.exports = {};' }));
  },
};

const { outputFiles } = await build({
  entryPoints: ['src/main.ts'],
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  write: false,
  plugins: [embedWorkerScript, omitUnusedImports],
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
