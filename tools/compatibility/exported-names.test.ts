import { shippedPath } from '@rukpak/local-cluster';
import { expect, test } from 'vitest';

import { exportedNames } from './exported-names.js';
import released from './released/exports.json';

const current = exportedNames(shippedPath());

test.each(Object.entries(released))(
  'all that %s exported is there, and asks no more of its callers',
  (name, usages) => {
    const broken = Object.entries(usages).filter(([member, was]) => {
      const now = current[name][member];
      return typeof was === 'number' ? !(Number(now) <= was) : now !== was && !(was === 'type' && now !== undefined);
    });
    expect(broken).toEqual([]);

    // A program that makes a value of a released type does not know of fields that came later.
    const newlyRequired = Object.entries(current[name]).filter(
      ([member, usage]) => usages[member.split('.')[0]] === 'type' && !(member in usages) && usage !== 'optional',
    );
    expect(newlyRequired).toEqual([]);
  },
);

test.each(Object.entries(released))('every value that %s exported is there at run time', async (name, usages) => {
  const loaded = await import(shippedPath('packages', name, 'src', 'index.ts'));
  const values = Object.keys(usages).filter((member) => !member.includes('.') && usages[member] !== 'type');
  expect(values.filter((member) => loaded[member] === undefined)).toEqual([]);
});
