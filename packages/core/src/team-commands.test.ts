import { expect, test } from 'vitest';

import { withTeamFlags } from './team-commands.js';

test.each([
  ['run "rukpakctl approve web"', 'shop', 'run "rukpakctl approve web --namespaced -n shop"'],
  [
    '"rukpakctl reconcile a" or "rukpakctl rollback a --undo"',
    'shop',
    '"rukpakctl reconcile a --namespaced -n shop" or "rukpakctl rollback a --undo --namespaced -n shop"',
  ],
  ['run "rukpakctl approve web"', undefined, undefined],
  ['run "rukpakctl approve web --namespaced -n shop"', 'shop', undefined],
  ['see "rukpakctl catalog list x" or "rukpakctl history"', 'shop', undefined],
])('%s, in the namespace %s', (message, namespace, want) => {
  expect(withTeamFlags(message, namespace)).toBe(want ?? message);
});
