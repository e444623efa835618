import fc from 'fast-check';
import { expect, test } from 'vitest';

import { collapseListEntries } from './list-entries.js';

function collapsed(container) {
  const findings = { warnings: [], problems: [] };
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'a' }, spec: { containers: [container] } };
  return { ...findings, ...collapseListEntries(pod, findings).spec.containers[0] };
}

test('a container sees the same variables, each listed once', () => {
  const variable = fc.record({ name: fc.constantFrom('A', 'B', 'C'), value: fc.stringMatching(/^[a-z]{0,3}$/) });
  const seen = (env) => Object.fromEntries(env.map(({ name, value }) => [name, value]));
  fc.assert(
    fc.property(fc.array(variable), (env) => {
      const before = structuredClone(env);
      const result = collapsed({ env });
      expect(seen(result.env)).toEqual(seen(env));
      expect(result.env).toHaveLength(Object.keys(seen(env)).length);
      expect(result.warnings).toHaveLength(env.length - result.env.length);
      expect(env).toEqual(before);
    }),
    { seed: 1 },
  );
});

test.each([
  {
    when: 'builds on its earlier value',
    env: [
      { name: 'A', value: '1' },
      { name: 'A', value: '$(A):2' },
    ],
  },
  {
    when: 'has two names',
    ports: [
      { containerPort: 80, name: 'web' },
      { containerPort: 80, protocol: 'TCP', name: 'metrics' },
    ],
  },
])('a repeated entry that $when stays, as under kubectl', ({ when, ...container }) => {
  const warnings = [expect.stringContaining('twice with different meanings')];
  expect(collapsed(container)).toEqual({ ...container, warnings, problems: [] });
});

test('one port over two protocols is two entries', () => {
  const ports = [{ containerPort: 53 }, { containerPort: 53, protocol: 'UDP' }];
  expect(collapsed({ ports })).toEqual({ ports, warnings: [], problems: [] });
});
