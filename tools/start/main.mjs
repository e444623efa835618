// `npm start`: from a fresh clone to a running `rukpakctl dev`.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

import { ensureDependencies, npm, root } from './npm.mjs';

ensureDependencies();
console.log('- building');
npm('run', 'build');

// In this process and not a child, so that the signals which npm passes on reach it.
const rukpakctl = join(root, 'apps', 'rukpakctl', 'dist', 'main.js');
process.argv.splice(1, 1, rukpakctl, 'dev');
await import(pathToFileURL(rukpakctl));
