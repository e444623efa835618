import { expect, test } from 'vitest';

import { indexOfCheck, judge, requireValidChecks } from './custom-checks.js';

const READY = "status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')";
const widget = (status, more = {}) => ({
  apiVersion: 'a.io/v1',
  kind: 'Widget',
  metadata: { name: 'w', generation: 2 },
  spec: { replicas: 3, ratio: 0.5 },
  ...(status && { status }),
  ...more,
});
const said = async (check, object) => {
  const { problem } = await judge([{ group: object.apiVersion === 'v1' ? '' : 'a.io', ...check }], object);
  return problem ? `${problem.state}: ${problem.detail.replace('spec.healthChecks[0].', '')}` : 'healthy';
};

test.each([
  [{ healthy: READY }, { conditions: [{ type: 'Ready', status: 'True' }] }, 'healthy'],
  [{ healthy: READY }, { conditions: [] }, 'InProgress: healthy is false'],
  [{ healthy: READY }, undefined, 'InProgress: healthy cannot be evaluated: No such key: conditions'],
  [{ healthy: '!has(status.phase)' }, undefined, 'healthy'],
  [{ healthy: "status.?phase.orValue('') == ''" }, {}, 'healthy'],
  [{ healthy: 'status.ready >= self.spec.replicas - 1 && object.spec.ratio < 1' }, { ready: 2 }, 'healthy'],
  [{ healthy: "status.phase in ['Up', 'Idle'] && status.phase.matches('^U')" }, { phase: 'Up' }, 'healthy'],
  [{ healthy: 'true', failed: "status.phase == 'Lost'" }, { phase: 'Lost' }, 'Failed: failed is true'],
  [{ healthy: 'true', failed: "status.phase == 'Lost'" }, {}, 'healthy'],
  [{ healthy: 'true', failed: 'status.phase + 1 == 2' }, { phase: 'x' }, 'InProgress: failed cannot be evaluated'],
  [{ healthy: 'status.phase' }, { phase: 'Up' }, 'InProgress: healthy cannot be evaluated: it gives neither'],
  [{ healthy: 'true' }, { observedGeneration: 1 }, 'InProgress: generation is 2'],
])('%j over the status %j: %s', async (check, status, expected) => {
  expect(await said(check, widget(status))).toContain(expected);
});

test.each([
  ['nested loops', 'status.l.all(a, status.l.all(b, status.l.all(c, status.l.all(d, a + b + c + d >= 0))))'],
  ['a pattern that backtracks', "status.text.matches('^(a+)+$')"],
])('%s are stopped', async (_what, healthy) => {
  const status = { l: Array.from({ length: 1000 }, (_, index) => index), text: `${'a'.repeat(60)}!` };
  expect(await said({ healthy }, widget(status))).toContain('takes more than 250 ms: simplify it');
});

test("a Secret's value is not quoted", async () => {
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 's' }, data: { key: 'hunter2' } };
  expect(await said({ healthy: "data[data.key] == ''" }, secret)).toBe('InProgress: healthy cannot be evaluated');
});

test.each([
  [{ healthy: 'status.phase ==' }, 'healthy is not valid CEL'],
  [{ healthy: 'true', failed: 'nosuch(status)' }, 'failed is not valid CEL'],
  [{ healthy: '1 + 1' }, 'healthy is not valid CEL: it gives int'],
  [{ healthy: 'status.phase = “Up”' }, 'healthy is not valid CEL'],
  [{ group: 'a.io/v1', healthy: 'true' }, 'group must be an API group'],
])('%j is refused', async (check, message) => {
  await expect(requireValidChecks([{ healthy: 'true' }, check])).rejects.toThrow(`spec.healthChecks[1].${message}`);
});

test.each([
  ['a.io/v1', 'Widget', 1],
  ['a.io/v2', 'Gadget', 0],
  ['v1', 'Widget', 2],
  ['b.io/v1', 'Widget', -1],
])('%s %s is judged by check %i', (apiVersion, kind, index) => {
  const checks = [{ group: 'a.io' }, { group: 'a.io', kind: 'Widget' }, { kind: 'Widget' }];
  expect(indexOfCheck(checks, { apiVersion, kind })).toBe(index);
});
