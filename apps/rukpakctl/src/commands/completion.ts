import { BUNDLE_DEPLOYMENT } from '@rukpak/api';
import type { ConnectionOptions } from '@rukpak/kube';
import { Argument, type Command } from 'commander';

import { connectTo } from '../cluster-access.js';
import { COMPLETE, SCRIPTS } from '../completion/scripts.js';
import { locate, suggest } from '../completion/suggest.js';
import { print } from '../output/messages.js';

// The user's shell hangs meanwhile.
const PATIENCE_MS = 5000;

const EXAMPLES = `
Examples:
  source <(rukpakctl completion bash)    in ~/.bashrc
  source <(rukpakctl completion zsh)     in ~/.zshrc, after compinit
  rukpakctl completion fish > ~/.config/fish/completions/rukpakctl.fish`;

export function registerCompletion(program: Command): void {
  program
    .command('completion')
    .description("print a shell's completion script")
    .addArgument(new Argument('<shell>', 'the shell').choices(Object.keys(SCRIPTS)))
    .addHelpText('after', EXAMPLES)
    .action((shell: keyof typeof SCRIPTS) => void process.stdout.write(SCRIPTS[shell]));

  program
    .command(COMPLETE, { hidden: true })
    .argument('[word...]')
    .action(async (words: string[]) => {
      const position = locate(program, words);
      const suggestions = await suggest(position, () => deploymentNames(position.values));
      print(suggestions.map(({ word, description }) => (description ? `${word}\t${description}` : word)));
    });
}

async function deploymentNames(options: ConnectionOptions): Promise<string[]> {
  setTimeout(() => process.exit(1), PATIENCE_MS).unref();
  const client = connectTo(options);
  const deployments = await client.list(BUNDLE_DEPLOYMENT, { metadataOnly: true }).finally(() => client.close());
  // The server takes only DNS names, so nothing here means anything to a shell.
  return deployments.map(({ metadata }) => metadata.name);
}
