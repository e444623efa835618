import { expect, test } from 'vitest';

import { CatalogSimulation } from '../fixtures/catalog-simulation.js';

const EVENTS = {
  ...Object.fromEntries(
    ['good', 'unhealthy', 'hookFails'].map((quality) => [quality, (world) => world.publish(quality)]),
  ),
  // The newest version has no edge that leads to it.
  cut: (world) => (world.unreachable = world.version.number),
  skip2: (world) => world.skipped.add(2),
  // The only way on leads through a version that is skipped.
  flag2: (world) => world.flagged.add(2),
  recover: (world) => world.hurry(),
  rollback: (world) => world.rollBack(),
  undo: (world) => world.endHold(),
  always: (world) => world.edit({ approval: 'Always' }),
  approve: (world) => world.approve(),
  // As when the ledger is made anew from the revisions.
  forget: (world) => (world.ledger = { ...world.ledger, route: undefined }),
  lose: (world) => (world.unmet = ['the package store']),
  regain: (world) => (world.unmet = []),
  blind: (world) => (world.unmet = undefined),
};

/** After each word, whose events `+` joins, the deployment is reconciled until it has come to rest. */
function play(script) {
  const world = new CatalogSimulation();
  for (const word of script.split(' ')) {
    for (const event of word.split('+')) EVENTS[event](world);
    for (let count = 0; count < 6; count++) world.reconcile();
  }
  return world;
}

// prettier-ignore
test.each([
  // history                                installed     Installed  SourceResolved   Progressing
  ['good+good+good',                        [3],          'True',    'Resolved',      undefined],
  ['good good+good+good',                   [1, 2, 3, 4], 'True',    'Resolved',      undefined],
  ['good unhealthy+good',                   [1, 2],       'True',    'Resolved',      'RollingOut'],
  ['good unhealthy+good recover',           [1, 2, 3],    'True',    'Resolved',      undefined],
  ['good unhealthy+good forget',            [1, 2],       'True',    'Resolved',      'RollingOut'],
  ['good unhealthy+good forget recover',    [1, 2, 3],    'True',    'Resolved',      undefined],
  ['good unhealthy+good skip2',             [1, 2, 3],    'True',    'Resolved',      undefined],
  ['good unhealthy+good+flag2',             [1, 2],       'True',    'Resolved',      'RollingOut'],
  ['good hookFails+good',                   [1, 1],       'False',   'Resolved',      undefined],
  ['good hookFails+good good',              [1, 1],       'False',   'Resolved',      undefined],
  ['good hookFails+good skip2',             [1, 1, 3],    'True',    'Resolved',      undefined],
  ['good good+good rollback',               [1, 2, 3, 2], 'True',    'Resolved',      'Held'],
  ['good good rollback undo',               [1, 2, 1, 2], 'True',    'Resolved',      undefined],
  ['good good rollback good+skip2',         [1, 2, 1, 3], 'True',    'Resolved',      undefined],
  ['good good+good+cut',                    [1, 2],       'True',    'NoUpgradePath', undefined],
  ['good always+good+good approve',         [1, 2],       'True',    'Resolved',      'AwaitingApproval'],
  ['good always+good+good approve approve', [1, 2, 3],    'True',    'Resolved',      undefined],
])('after "%s", the versions %j have been installed', (script, ...expected) => {
  const world = play(script);
  const installed = world.ledger.entries.filter(({ state }) => state === 'installed');
  expect([
    installed.map(({ selection }) => Number(selection.revision)),
    world.condition('Installed').status,
    world.condition('SourceResolved').reason,
    world.condition('Progressing')?.reason,
  ]).toEqual(expected);
  const writes = world.writes.length;
  world.reconcile();
  expect(world.writes).toHaveLength(writes);
});

test.each([
  ['good', undefined],
  ['good lose', 'DependencyMissing'],
  ['good lose blind', 'DependencyMissing'],
  ['good lose regain', undefined],
])('after "%s", DependenciesMet has the reason %s', (script, reason) => {
  const world = play(script);
  expect([world.condition('DependenciesMet')?.reason, world.condition('Healthy').status]).toEqual([reason, 'True']);
  expect(world.reconcile().afterMs).toBe(30_000);
});
