import { DEFAULT_LIMITS, InvalidInput } from '@rukpak/core';
import { stringifyJson, type KubeObject } from '@rukpak/kube';
import fc from 'fast-check';
import { expect, test } from 'vitest';

import { patchObjects } from './patch-objects.js';
import type { PatchSpec } from './select.js';

// What agrees with kustomize is tested beside it, in tools/e2e/patches-parity.test.ts.

function frozen<T>(value: T): T {
  if (typeof value === 'object' && value) Object.values(value).forEach(frozen);
  return Object.freeze(value);
}

const OBJECTS: KubeObject[] = frozen([
  {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'web', labels: { a: 'b' } },
    spec: { containers: [{ name: 'app', args: ['x'] }], tolerations: [{ key: 'a' }], priority: 2n ** 60n },
  },
  { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'login', namespace: 'other' }, stringData: { key: 'hunter2' } },
  { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', metadata: { name: 'a'.repeat(60) } },
]);

const apply = (...patches: PatchSpec[]) =>
  patchObjects(OBJECTS, 'shop', patches, { limits: DEFAULT_LIMITS, signal: new AbortController().signal });
const onPod = (patch: string): PatchSpec => ({ target: { kind: 'Pod' }, patch });
const onSecret = (patch: string): PatchSpec => ({ target: { kind: 'Secret' }, patch });
const LABEL = 'metadata: {labels: {hit: x}}';

test.each<[PatchSpec, string[]]>([
  [{ target: {}, patch: LABEL }, ['Pod', 'Secret', 'ClusterRole']],
  [{ target: { group: '' }, patch: LABEL }, ['Pod', 'Secret']],
  [{ target: { namespace: 'shop' }, patch: LABEL }, ['Pod']],
  [{ target: { namespace: 'o.*' }, patch: LABEL }, ['Secret']],
  [{ target: { name: 'we' }, patch: LABEL }, []],
  [{ target: { name: 'we|eb' }, patch: LABEL }, []],
  [{ target: { name: '(a*)*(a+)+b' }, patch: LABEL }, []],
  [{ patch: '{kind: Pod, metadata: {name: web, namespace: shop}, a: b}' }, ['Pod']],
  [{ patch: '{kind: Secret, metadata: {name: login}, a: b}' }, ['Secret']],
  [{ patch: '{kind: Secret, metadata: {name: login, namespace: shop}, a: b}' }, []],
  [{ patch: '{apiVersion: v2, kind: Pod, metadata: {name: web}, a: b}' }, []],
])('%j matches %j', async (patch, kinds) => {
  const { changes, warnings } = await apply(patch);
  expect([...changes.keys()].map(({ kind }) => kind)).toEqual(kinds);
  expect(warnings).toEqual(
    kinds.length > 0 ? [] : [expect.stringMatching(/^spec.patches\[0\] matches no object with/)],
  );
});

test.each<[string, object]>([
  ['metadata: {labels: {a: null}}', { metadata: { name: 'web', labels: {} } }],
  ['a: 1\n---\n- {op: move, from: /a, path: /b}', { b: 1 }],
  ['- {op: copy, from: /spec/priority, path: /big}', { big: 2n ** 60n }],
  ['extra: [{$patch: replace}, {a: 1}]', { extra: [{ a: 1 }] }],
])('%j sets %o', async (patch, fields) => {
  expect([...(await apply(onPod(patch))).changes.values()]).toEqual([{ ...OBJECTS[0], ...fields }]);
});

test.each<[PatchSpec, string]>([
  [{ patch: 'spec: {}' }, 'spec.patches[1]: it does not say what to patch: add a target'],
  [{ patch: '[]' }, 'a JSON patch does not say what to patch'],
  [{ target: { name: '*' }, patch: LABEL }, 'spec.patches[1]: target.name is not a regular expression'],
  [{ target: { labelSelector: 'a b' }, patch: LABEL }, 'target.labelSelector: "a b" is not a label requirement'],
  [onPod('# nothing'), 'the patch is empty'],
  [onPod('patch.yaml'), 'give its text, not the name of a file'],
  [onPod('{op: add, path: /a, value: 1}'), 'a JSON patch is a list'],
  [onPod('- name: a'), 'operation 1 needs an "op"'],
  [onPod('- {op: add, path: spec/a, value: 1}'), 'operation 1 needs a "path"'],
  [onPod('- {op: add, path: /a}'), 'operation 1 needs a "value"'],
  [onPod('- {op: add, path: /__proto__/a, value: 1}'), 'cannot have __proto__'],
  [onPod('- {op: remove, path: /spec/a}'), 'spec.patches[1]: Pod web: operation 1 (remove /spec/a): the object has no'],
  [
    onPod('- {op: add, path: /spec/containers/2, value: 1}'),
    '/spec/containers/2 is not in the list, whose length is 1',
  ],
  [onPod('- {op: remove, path: /metadata/name}'), 'it leaves the object without metadata.name'],
  [onPod('spec: {containers: [{image: a}]}'), 'an entry of spec.containers has no "name"'],
  [
    onPod('spec: {containers: [{name: app, args: x}]}'),
    'spec.containers[name=app].args is a list, and the patch has a single',
  ],
  [onPod('spec: {tolerations: [{key: a, $patch: delete}]}'), 'spec.tolerations has no merge key'],
  [onPod('spec: {$patch: remove}'), '"$patch" in spec must be delete, replace or merge'],
  [onPod('spec: {$retainKeys: [a]}'), 'spec.$retainKeys is a directive that only kubectl knows'],
  [onPod('metadata: {labels: {version: 1.10}}'), 'metadata.labels.version must be a string'],
  [onSecret('stringData: hunter2'), 'Secret other/login: stringData is a mapping'],
  [onSecret('stringData:\n  key: "hunter2\n'), 'of the patch: '],
  [onSecret('- {op: test, path: /stringData/key, value: hunter2x}'), 'the object has another value there'],
])('%j is refused: %s', async (patch, message) => {
  const error: unknown = await apply(onPod(LABEL), patch).catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(InvalidInput);
  expect(String(error)).toContain(message);
  expect(String(error)).not.toContain('hunter2');
});

test('copies that double the object again and again stop at the limit', async () => {
  const doubling = Array.from({ length: 60 }, (_, index) => ({ op: 'copy', from: '/spec', path: `/spec/c${index}` }));
  const context = { limits: { ...DEFAULT_LIMITS, contentBytes: 2 ** 20 }, signal: new AbortController().signal };
  await expect(patchObjects(OBJECTS, 'shop', [onPod(JSON.stringify(doubling))], context)).rejects.toThrow(
    '--max-content-size',
  );
});

test('any patch gives whole objects or a refusal, and changes nothing that it was given', async () => {
  const field = fc.constantFrom(
    ...['spec', 'metadata', 'labels', 'name', 'containers', 'args', 'kind', '$patch', '0', '-', '-1'],
    ...['__proto__', 'constructor', 'length'],
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(null, 1, true, 'app', 'delete', 'replace'),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(field, tie('value'), { maxKeys: 3 }),
    ),
  }));
  const pointer = fc.array(field, { maxLength: 3 }).map((steps) => steps.map((step) => `/${step}`).join(''));
  const op = fc.constantFrom('add', 'remove', 'replace', 'move', 'copy', 'test');
  const patch = fc.oneof(value, fc.array(fc.record({ op, path: pointer, from: pointer, value }), { maxLength: 3 }));
  await fc.assert(
    fc.asyncProperty(patch, async (document) => {
      const outcome = await apply(onPod(stringifyJson(document))).catch((error: unknown) => {
        expect(error).toBeInstanceOf(InvalidInput);
      });
      for (const object of outcome?.changes.values() ?? []) expect(object?.metadata.name ?? '').toBeTypeOf('string');
    }),
    { seed: 15, numRuns: 3000 },
  );
});
