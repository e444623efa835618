// Runs as it is only from source. tools/build/bundle-app.mjs calls it once and puts the result in its place, which
// keeps an app in one file. It is JavaScript so that the build can import it.
import { fileURLToPath } from 'node:url';

let script;

export function workerScript() {
  return (script ??= bundleWorker());
}

async function bundleWorker() {
  const { build } = await import('esbuild');
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL('worker.ts', import.meta.url))],
    bundle: true,
    platform: 'node',
    format: 'cjs',
    minify: true,
    write: false,
  });
  return outputFiles[0].text;
}
