// A provisioner as its author would have written it against the release, with every member of `Format`. Do not change it.
import { InvalidInput, type Format, type Target } from '@rukpak/core';
import { CONFIG_MAP, parseManifests, type KubeObject } from '@rukpak/kube';
import { runProvisioner } from '@rukpak/provisioner';

const recordOf = ({ name, namespace }: Target): KubeObject => ({
  ...CONFIG_MAP,
  metadata: { namespace, name: `${name}-record` },
});

const format: Format<{ greeting: string }, { count: number }> = {
  name: 'released',
  alsoInstalls: [],
  flags: [{ name: 'audience', description: 'who is greeted', default: 'world', check: (value) => value }],
  reads: (path) => path.endsWith('.yaml'),

  async unpack(files) {
    if (!files.has('all.yaml')) throw new InvalidInput('add all.yaml');
    return files;
  },

  resolveConfig: async (config) => ({ greeting: String(config?.greeting ?? 'hello') }),
  prerequisites: async () => [],

  async render({ content, config, installNamespace, systemNamespace }, { flags, signal }) {
    const manifests = await parseManifests('all.yaml', content.get('all.yaml') ?? '', signal);
    const objects = manifests.map(({ object }) => ({
      ...object,
      data: { says: `${config.greeting} ${flags.audience}` },
    }));
    return { namespace: installNamespace ?? systemNamespace, objects, memo: { count: objects.length } };
  },

  async supplement({ objects, state = 'issued' }) {
    const filled = objects.map((object) => ({ ...object, data: { ...(object.data as object), state } }));
    return { objects: filled, state };
  },

  async record({ operation, memo }, target) {
    const data = { operation, count: String(memo?.count) };
    await target.cluster.apply({ ...recordOf(target), data }, { fieldManager: 'released' });
  },

  async forget(target) {
    await target.cluster.delete({ ...CONFIG_MAP, ...recordOf(target).metadata });
  },
};

await runProvisioner({ id: 'example-released', format });
