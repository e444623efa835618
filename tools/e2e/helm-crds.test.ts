import { BUNDLE_DEPLOYMENT, OWNER_NAME_LABEL } from '@rukpak/api';
import { CRD } from '@rukpak/kube';
import { describe, test } from 'vitest';

import { DEPLOYMENT, chart, configMapOf, crdOf, writeChart } from './helm-fixtures.js';
import { releasesOf } from './helm-release-driver.js';
import { useCluster } from './support/index.js';

const env = useCluster({ provisioners: ['helm'], audit: true });
const releases = releasesOf(env);

const crdRef = (plural: string) => ({ ...CRD, name: `${plural}.charts.test` });
const specOf = async (plural: string) => JSON.stringify((await env.get(crdRef(plural)))?.spec);

describe.concurrent('a chart', () => {
  test('has its crds/ created before it renders, upgraded with it, shared, and kept', async ({ expect }) => {
    const gadget = 'apiVersion: charts.test/v1\nkind: Gadget\nmetadata: {name: one}';
    const version = (properties: object) =>
      chart(
        { gadget: `{{ if .Capabilities.APIVersions.Has "charts.test/v1/Gadget" }}\n${gadget}\n{{ end }}` },
        { 'crds/gadget.yaml': crdOf('Gadget', properties) },
      );
    await releases.install('gadgets', version({}));
    expect(await env.kubectl('get', 'gadgets', '-n', 'gadgets', '-o', 'name')).toContain('one');

    const next = version({ size: { type: 'integer', description: '{{ not a template }}' } });
    await releases.install('gadgets', next);
    expect(await specOf('gadgets')).toContain('{{ not a template }}');
    await releases.install('more-gadgets', next);
    await Promise.all([env.uninstall('gadgets'), env.uninstall('more-gadgets')]);
    expect(await env.get(crdRef('gadgets'))).toBeDefined();
    expect(await env.kubectl('get', 'gadgets', '-A', '-o', 'name')).toBe('');
  });

  test('leaves a shared CRD what a newer release needs, even after the CRD is deleted', async ({ expect }) => {
    const knob = (spec: string) => `apiVersion: charts.test/v1\nkind: Knob\nmetadata: {name: one}\nspec: ${spec}`;
    const size = { type: 'integer' };
    const older = chart({ knob: knob('{size: {{ .Values.size }} }') }, { 'crds/knob.yaml': crdOf('Knob', { size }) });
    const newer = chart({ knob: knob('{turns: 2}') }, { 'crds/knob.yaml': crdOf('Knob', { size, turns: size }) });
    const newKnob = { apiVersion: 'charts.test/v1', kind: 'Knob', namespace: 'new-knobs', name: 'one' };
    await releases.install('new-knobs', newer);
    await releases.install('old-knobs', older, 'size: 1');
    await releases.install('old-knobs', older, 'size: 2');
    expect(await specOf('knobs')).toContain('turns');
    await expect
      .poll(() => env.kubectl('events', '-A', '--for=bundledeployment/old-knobs', '--types=Warning'))
      .toMatch(/be shared with other releases.*spec\.turns in v1.*It is left as it is/);
    expect((await env.get(crdRef('knobs')))?.metadata.labels).not.toHaveProperty([OWNER_NAME_LABEL]);

    // While the newer release is suspended, it is the older one that creates the CRD again.
    const suspend = (suspend: boolean) =>
      env.client.patch({ ...BUNDLE_DEPLOYMENT, name: 'new-knobs' }, { spec: { suspend } });
    await suspend(true);
    await env.condition('new-knobs', 'Progressing', { reason: 'Suspended' });
    await env.client.delete(crdRef('knobs'));
    await expect.poll(() => specOf('knobs')).toSatisfy((spec) => spec?.includes('size') && !spec.includes('turns'));
    await suspend(false);
    await expect.poll(() => env.get(newKnob).catch(() => undefined)).toMatchObject({ spec: { turns: 2 } });
    await Promise.all([env.installed('new-knobs'), env.installed('old-knobs')]);
    expect((await env.get(crdRef('knobs')))?.metadata.labels).not.toHaveProperty([OWNER_NAME_LABEL]);
  });

  test('has its crds/ upgraded before a hook that uses a new field', async ({ expect }) => {
    const metadata = '{name: hook, annotations: {helm.sh/hook: "pre-install,pre-upgrade"}}';
    const version = (field: string, properties: object) =>
      chart(
        { hook: `apiVersion: charts.test/v1\nkind: Valve\nmetadata: ${metadata}\nspec: {${field}: 1}` },
        { 'crds/valve.yaml': crdOf('Valve', properties) },
      );
    const size = { type: 'integer' };
    const hookIn = (namespace: string) =>
      env.get({ apiVersion: 'charts.test/v1', kind: 'Valve', namespace, name: 'hook' });
    await releases.install('valves', version('size', { size }));

    await releases.install('valves', version('flow', { size, flow: size }));
    expect(await hookIn('valves')).toMatchObject({ spec: { flow: 1 } });

    await releases.deploy('valves', chart({ app: DEPLOYMENT }, { 'crds/valve.yaml': crdOf('Valve', { size }) }));
    await env.condition('valves', 'Installed', { message: "a past hook's Valve valves/hook (spec.flow)" });

    await releases.install('new-valves', version('seal', { size, flow: size, seal: size }));
    expect(await hookIn('new-valves')).toMatchObject({ spec: { seal: 1 } });
  });

  test('takes a change of values after a rollback that has kept its newer CRD', async ({ expect }) => {
    const version = (properties: object, more = {}) =>
      chart(
        { app: configMapOf('app', { text: '.Values.text' }), ...more },
        { 'crds/pedal.yaml': crdOf('Pedal', { size: { type: 'integer' }, ...properties }) },
      );
    const older = version({});
    await releases.install('pedals', older, 'text: one');
    const invalid = 'apiVersion: v1\nkind: Service\nmetadata: {name: bad}\nspec: {ports: [{port: 0}]}';
    await releases.deploy('pedals', version({ travel: { type: 'integer' } }, { invalid }), 'text: one');
    await env.condition('pedals', 'Installed', { reason: 'UpgradeFailed', message: 'Rolled back' });
    const pedal = { apiVersion: 'charts.test/v1', kind: 'Pedal', metadata: { namespace: 'default', name: 'mine' } };
    await expect.poll(() => env.client.create({ ...pedal, spec: { travel: 1 } }, { strict: true })).toBeDefined();

    await releases.install('pedals', older, 'text: two');
    expect(await releases.data('pedals', 'app')).toEqual({ text: 'two' });
    expect(await specOf('pedals')).toContain('travel');
  });

  test('waits for a kind that another chart brings, and ignores its status', async ({ expect }) => {
    const store = { apiVersion: 'charts.test/v1', kind: 'Store', namespace: 'store', name: 'main' };
    const files = chart({ store: 'apiVersion: charts.test/v1\nkind: Store\nmetadata: {name: main}\nspec: {size: 1}' });
    await releases.deploy('store', files, undefined, { dependsOn: [{ name: 'operator' }] });
    await releases.deploy('hasty', files);
    await env.condition('hasty', 'Installed', {
      reason: 'InstallFailed',
      message: /required resource not found: .*"Store"/,
    });
    await releases.install('operator', chart({ crd: crdOf('Store', { size: { type: 'integer' } }), web: DEPLOYMENT }));
    await Promise.all([env.installed('store'), env.installed('hasty')]);

    // The repair of the edit that follows the status is the only write, and shows that both events were seen.
    const writes = async () =>
      (await env.auditLog()).filter(
        ({ verb, stage, user, objectRef }) =>
          verb === 'patch' &&
          stage === 'ResponseComplete' &&
          user.username.includes('helm') &&
          objectRef?.resource === 'stores' &&
          objectRef.namespace === 'store',
      ).length;
    await expect.poll(writes).toBeGreaterThan(0);
    const before = await writes();
    for (const size of [1, 2, 3]) await env.client.patch(store, { status: { size } }, { subresource: 'status' });
    await env.client.patch(store, { spec: { size: 9 } });
    await expect.poll(() => env.get(store)).toMatchObject({ spec: { size: 1 }, status: { size: 3 } });
    await expect.poll(writes).toBe(before + 1);
  });

  test('is not upgraded while its crds/ would break a resource', async ({ expect }) => {
    const version = (type: string) =>
      chart(
        { app: configMapOf('app', { type: `"${type}"` }) },
        { 'crds/dial.yaml': crdOf('Dial', { size: { type } }) },
      );
    await releases.install('dials', version('string'));
    const dial = { apiVersion: 'charts.test/v1', kind: 'Dial' };
    await env.client.create({ ...dial, metadata: { namespace: 'default', name: 'mine' }, spec: { size: 'large' } });

    await releases.deploy('dials', version('integer'));
    await env.condition('dials', 'Installed', { status: 'False', message: /dials\.charts\.test.*Dial default\/mine/ });
    expect(await specOf('dials')).not.toContain('integer');
    expect(await releases.data('dials', 'app')).toEqual({ type: 'string' });

    await env.client.delete({ ...dial, namespace: 'default', name: 'mine' });
    await env.installed('dials');
    expect(await specOf('dials')).toContain('integer');
  });

  test('upgrades the crds/ that the helm command created, once it has adopted the release', async ({ expect }) => {
    const version = (properties: object) => chart({}, { 'crds/lever.yaml': crdOf('Lever', properties) });
    await env.helm('install', 'levers', await writeChart(env.dir, version({})), '-n', 'levers', '--create-namespace');
    const uid = (await env.get(crdRef('levers')))?.metadata.uid;

    await releases.install('levers', version({ length: { type: 'integer' } }), undefined, { adopt: true });
    expect(await specOf('levers')).toContain('length');
    await env.uninstall('levers');
    expect((await env.get(crdRef('levers')))?.metadata.uid).toBe(uid);
  });
});
