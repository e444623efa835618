import type { Command } from 'commander';
import { expect, test } from 'vitest';

import { createProgram } from './program.js';

function withDescendants(command: Command): Command[] {
  const visible = command.createHelp().visibleCommands(command);
  return [command, ...command.commands.filter((child) => visible.includes(child)).flatMap(withDescendants)];
}

test.each(withDescendants(createProgram()).map((command) => [command.name(), command] as const))(
  'the help of %s has examples, whose flags exist',
  (_name, command) => {
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    const [usage = '', examples = ''] = help.split('\nExamples:\n');
    expect(examples).toContain('rukpakctl ');
    const calls = examples.match(/rukpakctl (?!<)(?:[^ |>\n]| (?! ))*/g) ?? [];
    const flags =
      command.commands.length > 0 ? [] : calls.flatMap((call) => call.match(/(?<= )--?[a-z][-a-z]*/g) ?? []);
    expect(flags.filter((flag) => !usage.includes(flag))).toEqual([]);
  },
);
