import { renderManifests } from '@rukpak/revisions';
import { describe, expect, test } from 'vitest';

import { withDefaultNamespace } from './default-namespace.js';
import { formatOf, localBuild } from './local-build.js';

const MANIFEST = `apiVersion: v1
kind: ConfigMap
metadata:
  name: greeting
data:
  text: Grüße, 世界 🙂
  script: |
    echo one
    echo two
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: greeter
`;

const OBJECTS = [
  {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'greeting' },
    data: { text: 'Grüße, 世界 🙂', script: 'echo one\necho two\n' },
  },
  { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'greeter' } },
];

async function render(contents: Record<string, string | Buffer>) {
  const files = new Map(Object.entries(contents).map(([path, content]) => [path, Buffer.from(content)]));
  const { request, unpack } = await localBuild(files, { format: formatOf(files), name: 'shop', spec: {} });
  return (await renderManifests(request, await unpack())).objects;
}

const crlf = MANIFEST.replaceAll('\n', '\r\n');
const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le');

describe('the objects are the same', () => {
  test.each([
    { saved: 'as it is', content: MANIFEST },
    { saved: 'with CRLF', content: crlf },
    { saved: 'with CR', content: MANIFEST.replaceAll('\n', '\r') },
    { saved: 'with a BOM', content: `\ufeff${crlf}` },
    { saved: 'with a BOM before a marker', content: `\ufeff---\n${MANIFEST}` },
    { saved: 'with a BOM in each document', content: `\ufeff${MANIFEST.replace('---\n', '---\n\ufeff')}` },
    { saved: 'as UTF-16 LE', content: utf16(crlf) },
    { saved: 'as UTF-16 BE', content: utf16(crlf).swap16() },
    { saved: 'with trailing spaces', content: MANIFEST.replace(/(?<!echo \w+)\n/g, '  \n') },
    { saved: 'without a last line end', content: MANIFEST.trimEnd() },
    { saved: 'with document markers', content: `---\n${MANIFEST.replace('---', '...\n--- # next\n---')}...\n` },
    {
      saved: 'as JSON in UTF-16',
      content: utf16(OBJECTS.map((object) => JSON.stringify(object, null, '\t')).join('')),
    },
  ])('for a manifest saved $saved', async ({ content }) => {
    expect(await render({ 'manifests/app.yaml': content })).toEqual(OBJECTS);
  });

  test.each([
    'manifests/.DS_Store',
    'manifests/._app.yaml',
    'manifests/app.yaml~',
    'manifests/app.yaml.bak',
    'manifests/.app.yaml.swp',
    'manifests/#app.yaml#',
    'manifests/Thumbs.db',
    'manifests/app.yaml:Zone.Identifier',
    'manifests/.idea/workspace.xml',
    '__MACOSX/manifests/._app.yaml',
  ])('beside %s', async (path) => {
    expect(await render({ 'manifests/app.yaml': MANIFEST, [path]: '\0\0\0\x01Bud1' })).toEqual(OBJECTS);
  });
});

test('what kubectl would refuse is reported with file and line, whatever the encoding', async () => {
  const broken = utf16(crlf.replace('  name: greeter', '\tname: greeter'));
  await expect(render({ 'manifests/app.yaml': broken })).rejects.toThrow('manifests/app.yaml:14: a tab is used');
});

test('a default namespace goes to the namespaced objects that name none', () => {
  const object = (apiVersion: string, kind: string, namespace?: string) => ({
    apiVersion,
    kind,
    metadata: { name: 'x', namespace },
  });
  const crd = {
    ...object('apiextensions.k8s.io/v1', 'CustomResourceDefinition'),
    spec: { group: 'example.com', scope: 'Cluster', names: { kind: 'Planet' } },
  };
  const objects = [
    object('v1', 'Service'),
    object('v1', 'Service', 'other'),
    object('example.com/v1', 'Moon'),
    object('example.com/v1', 'Planet'),
    object('rbac.authorization.k8s.io/v1', 'ClusterRole'),
    crd,
  ];
  const namespaces = withDefaultNamespace(objects, 'shop').map(({ metadata }) => metadata.namespace);
  expect(namespaces).toEqual(['shop', 'other', 'shop', undefined, undefined, undefined]);
});
