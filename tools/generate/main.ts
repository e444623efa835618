import { writeFile } from 'node:fs/promises';

import { generatedFiles } from './generated-files.js';

for (const [path, content] of generatedFiles()) await writeFile(new URL(`../../${path}`, import.meta.url), content);
