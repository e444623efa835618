import { NAMESPACED_DEPLOYMENT, findCondition, isCurrentlyTrue } from '@rukpak/api';
import type { BundleDeployment, BundleSource, Condition, ConditionType } from '@rukpak/api';
import { SECRET, type KubeClient, type ObjectRef } from '@rukpak/kube';
import { PROVISIONER_IDS, type CommandResult, type ProvisionerName } from '@rukpak/local-cluster';

import { RBAC, namespaceNamed } from './object-fixtures.js';
import { waitFor, type Environment } from './support/index.js';

export const ALLOW_LOOPBACK = '--namespaced-source-allow=127.0.0.1';

/** A namespace with a user who is its `admin` and nothing else, and an account `deployer` that may `edit` it. */
export class TestTeam {
  readonly user: string;
  readonly account: string;
  /** Acts as that user. */
  readonly client: KubeClient;

  private constructor(
    readonly env: Environment,
    readonly namespace: string,
  ) {
    this.user = `${namespace}-admin`;
    this.account = `system:serviceaccount:${namespace}:deployer`;
    this.client = env.client.impersonate(this.user);
  }

  static async create(env: Environment, namespace: string, role = 'edit'): Promise<TestTeam> {
    const team = new TestTeam(env, namespace);
    const bind = (name: string, clusterRole: string, subject: object): Promise<unknown> =>
      env.client.create({
        apiVersion: RBAC,
        kind: 'RoleBinding',
        metadata: { namespace, name },
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: clusterRole },
        subjects: [subject],
      });
    await env.client.create(namespaceNamed(namespace));
    await env.client.create({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace, name: 'deployer' } });
    await bind('deployer', role, { kind: 'ServiceAccount', name: 'deployer' });
    await bind('admin', 'admin', { kind: 'User', name: team.user });
    await waitFor('the roles to be aggregated', () =>
      team.client.list(NAMESPACED_DEPLOYMENT, { namespace }).catch(() => undefined),
    );
    return team;
  }

  ref(name: string): ObjectRef {
    return { ...NAMESPACED_DEPLOYMENT, namespace: this.namespace, name };
  }

  async deploy(name: string, format: ProvisionerName, source: BundleSource, more: object = {}): Promise<void> {
    const provisionerClassName = PROVISIONER_IDS[format];
    const spec = {
      provisionerClassName,
      serviceAccount: { name: 'deployer' },
      template: { spec: { provisionerClassName, source } },
      ...more,
    };
    await this.client.apply(
      { ...NAMESPACED_DEPLOYMENT, metadata: { namespace: this.namespace, name }, spec },
      { fieldManager: 'team' },
    );
  }

  until<T>(name: string, what: string, check: (deployment: BundleDeployment) => T | false | undefined): Promise<T> {
    const read = (): Promise<BundleDeployment | undefined> => this.env.get<BundleDeployment>(this.ref(name));
    const explain = async (): Promise<string> => JSON.stringify((await read())?.status, null, 2);
    return waitFor(`${this.namespace}/${name} ${what}`, async () => read().then((found) => found && check(found)), {
      explain,
    });
  }

  installed(name: string): Promise<BundleDeployment> {
    return this.until(name, 'to be Installed', (found) => isCurrentlyTrue(found, 'Installed') && found);
  }

  says(name: string, type: ConditionType, text: string): Promise<Condition> {
    return this.until(name, `to say ${text}`, (found) =>
      [findCondition(found, type)].find((one) => one?.message.includes(text)),
    );
  }

  /** The messages of the conditions that refuse the current spec. */
  refusal(name: string): Promise<string> {
    return this.until(name, 'to be refused', ({ metadata, status }) => {
      const refusals = status?.conditions?.filter(
        ({ status: holds, reason, observedGeneration }) =>
          holds === 'False' && reason.endsWith('Failed') && observedGeneration === metadata.generation,
      );
      return refusals?.map(({ message }) => message).join('\n') || undefined;
    });
  }

  rukpakctl(...words: string[]): Promise<CommandResult> {
    return this.env.rukpakctl([...words, '--namespaced', '-n', this.namespace, '--as', this.user]);
  }

  async secrets(): Promise<string[]> {
    return (await this.client.list(SECRET, { namespace: this.namespace })).map(({ metadata }) => metadata.name);
  }
}
