import { PROVISIONER_NAMES, type ProvisionerName } from '@rukpak/local-cluster';
import { InvalidArgumentError, Option, type Command } from 'commander';

import { runDevCluster, type DevOptions } from '../dev/session.js';

const MAX_REPLICAS = 9;

const EXAMPLES = `
Examples:
  rukpakctl dev                                     run until Ctrl-C
  rukpakctl dev --once                              install the examples, print their state and stop
  rukpakctl dev --provisioners helm --replicas 2    watch a failover: kill $(cat .rukpak/helm.pid)`;

function parseProvisioners(list: string): ProvisionerName[] {
  const names = list.split(',').map((name) => name.trim());
  const known = PROVISIONER_NAMES.filter((name) => names.includes(name));
  if (known.length === new Set(names).size) return known;
  throw new InvalidArgumentError(`Choose from ${PROVISIONER_NAMES.join(', ')}, with commas between.`);
}

function parseReplicas(text: string): number {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= MAX_REPLICAS) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from 1 to ${MAX_REPLICAS}.`);
}

export function registerDev(program: Command): void {
  program
    .command('dev')
    .description('run a local cluster with the provisioners and examples')
    .option('--dir <directory>', "holds the kubeconfig, the logs and the cluster's data", '.rukpak')
    .addOption(
      new Option('--provisioners <names>', 'which provisioners to run')
        .argParser(parseProvisioners)
        .default(PROVISIONER_NAMES, PROVISIONER_NAMES.join()),
    )
    .option('--replicas <count>', 'processes per provisioner', parseReplicas, 1)
    .option('--no-examples', 'install no examples')
    .option('--audit', "write the API server's audit log to audit.log")
    .option('--once', 'stop as soon as the examples are installed')
    .addHelpText('after', EXAMPLES)
    .action((options: DevOptions) => runDevCluster(options));
}
