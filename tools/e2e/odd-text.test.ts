import { refOf } from '@rukpak/kube';
import { expect, test } from 'vitest';

import { configMap, widget, widgetCrd } from './object-fixtures.js';
import { Scenario } from './scenario.js';
import { useCluster } from './support/index.js';

// The API server reads the JSON of an apply as YAML, to which some characters are line breaks and some are forbidden.
const env = useCluster({ provisioners: ['plain'] });
const range = (first: number, last: number): string =>
  String.fromCodePoint(...Array.from({ length: last - first + 1 }, (_, index) => first + index));

test.each([
  ['U+0085', 'a \u0085 b'],
  ['U+2028 and U+2029', 'a \u2028 b \u2029 c'],
  ['DEL', 'a\x7fb'],
  ['the C1 characters', range(0x80, 0x9f)],
  ['the C0 characters', range(0, 0x1f)],
  ['a byte order mark and noncharacters', '\ufeffa\ufffe\uffff'],
  ['what looks like an escape', '\\u0085 \\\u0085 \\ud83d \\\\ud83d \\/'],
  ['every other character of the first plane, and one beyond', `${range(0xa0, 0xd7ff)}${range(0xe000, 0xfffd)}😀`],
])('an apply carries %s', async (_, text) => {
  const object = configMap('default', 'text', { text });
  expect((await env.client.apply(object, { fieldManager: 'test', dryRun: true })).data).toEqual({ text });
});

test('such values and keys, and a very long key, are installed, upgraded and repaired whole', async () => {
  const scenario = new Scenario(env, 'odd');
  const specOf = (version: number) => ({
    text: `${version} \u0085 \u2028 \x7f \x9b`,
    'key \u0085': version,
    ['k'.repeat(1100)]: version,
  });
  const install = async (version: number): Promise<void> => {
    const objects = [widgetCrd('odd'), widget('odd', 'odd', specOf(version)), scenario.canary];
    // Only an escape gets such characters past a YAML parser.
    const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
    const files = objects.map((object, index) => [
      `manifests/${index}.json`,
      JSON.stringify(object).replace(/[^ -~]/g, escaped),
    ]);
    await env.deploy('odd', 'plain', env.serve(Object.fromEntries(files)), { installNamespace: 'odd' });
    await env.installed('odd', { timeoutMs: 30_000 });
  };
  const live = () => scenario.field(widget('odd', 'odd'), 'spec');

  for (const version of [1, 2]) {
    await install(version);
    expect(await live()).toEqual(specOf(version));
  }
  await env.client.patch(refOf(widget('odd', 'odd')), { spec: { text: 'edited' } });
  await expect.poll(live).toEqual(specOf(2));
});
