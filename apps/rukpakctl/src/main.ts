import { messageOf } from '@rukpak/kube';

import { createProgram } from './program.js';
import { printable } from './terminal.js';

// `rukpakctl ... | head` closes the pipe early, which is no failure of ours.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  await createProgram().parseAsync();
} catch (error) {
  // Exits once the line is out, without waiting for whatever the failed command left open.
  process.stderr.write(`error: ${printable(messageOf(error))}\n`, () => process.exit(1));
}
