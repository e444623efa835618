import { BUNDLE_DEPLOYMENT } from '@rukpak/api';
import { refOf } from '@rukpak/kube';
import { PROVISIONER_IDS } from '@rukpak/local-cluster';
import { beforeAll, expect, test } from 'vitest';

import { appIn, releasedCheckout, RELEASED_PROVISIONERS } from '../../compatibility/release.js';
import { configMap, withMeta } from '../object-fixtures.js';
import { operatorBundle } from '../registry-fixtures.js';
import { Scenario } from '../scenario.js';
import { useCluster, waitFor } from '../support/index.js';

const env = useCluster({ provisioners: [] });
let checkout: string;

beforeAll(async () => void (checkout = await releasedCheckout()), 900_000);

const start = (age: 'old' | 'new', name, args = []) =>
  env.start(name, {
    instance: `${name}-${age}`,
    main: age === 'old' ? appIn(checkout, `${name}-provisioner`) : undefined,
    args,
  });

test.each(RELEASED_PROVISIONERS)(
  'old and new %s replicas hand the lead back and forth',
  async (format) => {
    const it = new Scenario(env, `both-${format}`, format);
    const page = (version: number) => configMap(it.name, `page-${version}`);
    const refused = withMeta(page(0), { labels: { bad: 'not a label value' } });
    await start('old', format, ['--leader-elect']);
    await it.install([page(0)]);
    await start('new', format, ['--leader-elect']);

    for (const [index, leader] of ['old', 'new', 'old', 'new'].entries()) {
      const version = index + 1;
      const before = await it.field(it.canary, 'metadata', 'resourceVersion');
      // The lead changes hands while an upgrade is under way, and the one that leaves comes back to wait.
      await it.deploy([page(version)]);
      await env.restart(`${format}-${leader}`);
      await env.installed(it.name);
      await env.gone(refOf(page(version - 1)));
      expect(await it.field(it.canary, 'metadata', 'resourceVersion')).toBe(before);

      await it.deploy([refused]);
      await it.condition('Installed', { reason: 'UpgradeFailed', message: 'Rolled back' });
      expect(await it.live(page(version))).toBeDefined();
    }

    await env.client.delete({ ...BUNDLE_DEPLOYMENT, name: it.name });
    await env.restart(`${format}-old`);
    await env.gone({ ...BUNDLE_DEPLOYMENT, name: it.name });
    await expect.poll(() => it.stored()).toEqual([]);
    for (const age of ['old', 'new']) await env.stopProvisioner(`${format}-${age}`);
  },
  420_000,
);

test.each([
  { installer: 'old', unpacker: 'new' },
  { installer: 'new', unpacker: 'old' },
])(
  'the $installer plain provisioner installs what the $unpacker registry one unpacks',
  async ({ installer, unpacker }) => {
    await Promise.all([start(installer, 'plain'), start(unpacker, 'registry')]);
    const name = `${installer}-installs`;
    await env.deploy(name, 'registry', env.serve(operatorBundle(name)), {
      provisionerClassName: PROVISIONER_IDS.plain,
    });
    await env.installed(name);
    const crd = {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      name: `widgets.${name}.example.com`,
    };
    expect(await waitFor('its CRD', () => env.get(crd))).toBeDefined();
    await env.uninstall(name);
    await Promise.all([env.stopProvisioner(`plain-${installer}`), env.stopProvisioner(`registry-${unpacker}`)]);
  },
);
