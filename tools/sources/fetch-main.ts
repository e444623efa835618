// Fetches a source in a process of its own, which a test can run as another user. Standard input holds the arguments.
import { json } from 'node:stream/consumers';

import { fetched } from './fetch.js';

const [source, options] = (await json(process.stdin)) as Parameters<typeof fetched>;
console.log(JSON.stringify((await fetched(source, options)).files));
