import { messageOf } from '@rukpak/kube';
import type { Command } from 'commander';

import { serverVersion, withCluster } from '../cluster-access.js';
import { outputOption } from '../options.js';
import { printData, type DataFormat } from '../output/data.js';
import { say, warn } from '../output/messages.js';

const EXAMPLES = `
Examples:
  rukpakctl version
  rukpakctl version --client -o json`;

interface VersionOptions {
  client?: boolean;
  output?: DataFormat;
}

export function registerVersion(program: Command): void {
  program
    .command('version')
    .description("print this program's version, and the cluster's")
    .option('--client', 'contact no cluster')
    .addOption(outputOption())
    .addHelpText('after', EXAMPLES)
    .action(async ({ client, output }: VersionOptions, command: Command) => {
      const rukpakctl = program.version();
      if (!output) say(`rukpakctl: ${rukpakctl}`);
      // RukPak's needs no cluster, so scripts expect it to succeed without one.
      const unknown = (error: unknown): undefined => void warn(`the cluster's version is unknown: ${messageOf(error)}`);
      const kubernetes = client ? undefined : await withCluster(command, serverVersion).catch(unknown);
      if (output) printData({ rukpakctl, kubernetes }, output);
      else if (kubernetes) say(`kubernetes: ${kubernetes}`);
    });
}
