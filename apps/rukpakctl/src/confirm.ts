import { createInterface } from 'node:readline/promises';

export async function confirm(question: string): Promise<boolean> {
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl-C and Ctrl-D close the prompt without an answer.
  const closed = new Promise<string>((resolve) => prompt.once('close', () => resolve('')));
  const answer = await Promise.race([prompt.question(`${question} [y/N] `).catch(() => ''), closed]);
  prompt.close();
  // A terminal has echoed the line break itself.
  if (!process.stdin.isTTY) process.stderr.write('\n');
  return /^y(es)?$/i.test(answer.trim());
}
