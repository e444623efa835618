import { BUNDLE_DEPLOYMENT, NAMESPACED_DEPLOYMENT, type BundleDeploymentSpec } from '@rukpak/api';
import { hasStatus, messageOf, type Kind, type KubeClient } from '@rukpak/kube';
import { Option, type Command } from 'commander';

import { parseNamespace } from './options.js';
import { speakOfTeam } from './output/messages.js';

/** These have `-n` of their own, for where the objects go. For a team that is also where the deployment is. */
const INSTALLING = ['install', 'run', 'diff', 'validate'];
const MANAGING = [
  'get',
  'status',
  'history',
  'content',
  'reconcile',
  'approve',
  'rollback',
  'suspend',
  'resume',
  'uninstall',
];

interface TeamFlags {
  namespaced?: boolean;
  namespace?: string;
}

const teams = new WeakMap<KubeClient, string>();

export function addTeamOptions(program: Command): void {
  program.option(
    '--namespaced',
    "work on a team's NamespacedBundleDeployments, in the namespace of -n or of the context",
  );
  for (const command of program.commands.filter((candidate) => MANAGING.includes(candidate.name())))
    command.addOption(
      new Option('-n, --namespace <name>', "with --namespaced: the team's namespace").argParser(parseNamespace),
    );

  program.hook('preAction', (_program, command) => {
    const { namespaced, namespace } = command.optsWithGlobals<TeamFlags>();
    const name = command.name();
    if (namespaced && ![...INSTALLING, ...MANAGING].includes(name))
      throw new Error(
        `--namespaced does not go with "${name}". It goes with ${[...INSTALLING, ...MANAGING].join(', ')}`,
      );
    // RukPak's scripts give `content` a namespace, in which it ran a Job.
    if (!namespaced && namespace !== undefined && MANAGING.includes(name) && name !== 'content')
      throw new Error("a BundleDeployment has no namespace: leave -n out, or add --namespaced for a team's deployment");
  });
}

/** Under `--namespaced`, makes this client stand for one team, whose namespace also holds its records and Secrets. */
export function enterTeam(client: KubeClient, command: Command): void {
  const { namespaced, namespace: given } = command.optsWithGlobals<TeamFlags>();
  if (!namespaced) return;
  const { namespace: ofContext, podNamespace } = client.transport.connection;
  const namespace = given ?? ofContext ?? podNamespace ?? 'default';
  // The provisioner would refuse it too, but only after `run` had stored an upload among the platform's records.
  if (command.name() === 'run' && namespace === command.getOptionValue('systemNamespace'))
    throw new Error(`${namespace} is the provisioners' own namespace: name another with -n, or leave out --namespaced`);
  teams.set(client, namespace);
  speakOfTeam(namespace);
  command.setOptionValue('systemNamespace', namespace);
}

/**
 * What to try first when the deployments themselves are forbidden. A team has more likely left out a flag than it lacks
 * a right, and the right to write BundleDeployments is as good as cluster-admin.
 */
export function forgottenFlagHint(client: KubeClient, command: Command, error: unknown): string | undefined {
  if (!hasStatus(error, 403) || ![...INSTALLING, ...MANAGING].includes(command.name())) return undefined;
  const { kind, namespace } = scopeOf(client);
  if (!messageOf(error).includes(` resource "${kind.toLowerCase()}s" `)) return undefined;
  if (namespace === undefined) return "For a team's deployment, add --namespaced and -n with the team's namespace";
  if (command.optsWithGlobals<TeamFlags>().namespace !== undefined) return undefined;
  return `Without -n, the namespace is ${namespace}: add -n with the team's namespace`;
}

/** The kind of the deployments that the command works on, and for a team their namespace. */
export function scopeOf(client: KubeClient): Kind & { namespace?: string } {
  const namespace = teams.get(client);
  return namespace === undefined ? BUNDLE_DEPLOYMENT : { ...NAMESPACED_DEPLOYMENT, namespace };
}

/** The flags' spec as a team's deployment has it. `current` is that of the deployment, if it exists. */
export function teamSpec(
  { installNamespace, serviceAccount, ...spec }: BundleDeploymentSpec,
  current?: BundleDeploymentSpec,
): BundleDeploymentSpec {
  if (!serviceAccount && !current)
    throw new Error('--namespaced needs --service-account: the account that installs the objects');
  if (serviceAccount?.namespace && serviceAccount.namespace !== installNamespace)
    throw new Error(
      "with --namespaced, give --service-account a name alone: the account is in the deployment's own namespace",
    );
  return { ...spec, serviceAccount: serviceAccount && { name: serviceAccount.name } };
}
