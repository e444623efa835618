import { expect, test } from 'vitest';

import { channelOf, packageOf } from './choose.js';
import { catalogOf, jsonStream, packageBlobs } from './fixtures.js';
import { graphOf } from './graph/graph.js';
import { describeNoPath } from './no-path.js';

const channel = (name, ...entries) => ({ schema: 'olm.channel', package: 'a', name, entries });
const catalog = catalogOf({
  'a.json': jsonStream([
    channel('broken', { name: 'a.v9.0.0' }),
    ...packageBlobs('a', [
      { version: '1.0.0' },
      { version: '1.1.0', replaces: 'a.v1.0.0' },
      { version: '2.0.0', replaces: 'a.v1.1.0' },
      { version: '3.0.0' },
    ]),
    channel('fast', { name: 'a.v3.0.0', replaces: 'a.v1.1.0' }),
    channel('typo', { name: 'a.v2.0.0', skipRange: '^0.1.0' }),
  ]),
});

test.each([
  ['stable', '2.0.0', '1.0.0', 'because an operator only moves forwards: let catalog.version hold 2.0.0 again'],
  ['stable', '2.5.0', '1.0.0', 'because an operator only moves forwards: let catalog.version hold 2.5.0 again'],
  ['stable', '0.1.0', '3.0.0', ': name a channel that joins them'],
  ['stable', '4.0.0', '3.0.0', /which has only older versions: wait until it catches up.*rollback"$/],
  ['stable', '1.1.0', '3.0.0', ': first upgrade to 3.0.0 in the channel fast'],
  ['fast', '1.0.0', '3.0.0', ': first upgrade to 1.1.0 in the channel stable'],
  ['typo', '0.1.0', '2.0.0', ': write the skipRange "^0.1.0" of a.v2.0.0 like'],
])('in %s, the gap from %s to %s gets its own advice', (name, version, wanted, advice) => {
  const owner = packageOf(catalog, 'a');
  const named = channelOf(owner, name);
  const to = graphOf(owner, named).nodes.find(({ bundle }) => bundle.version === wanted);
  expect(describeNoPath({ owner, channel: named, from: { name: `a.v${version}`, version }, to })).toMatch(advice);
});
