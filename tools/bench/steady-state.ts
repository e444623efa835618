import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';

import { SYSTEM_NAMESPACE } from '@rukpak/api';
import { waitFor } from '@rukpak/local-cluster';

import type { AuditEntry } from '../e2e/support/environment.js';
import type { DevCluster } from './dev-cluster.js';
import { fleetOf } from './fleet.js';
import { finding, scaled, type Row, type Settings } from './row.js';
import { note } from './sampling.js';

const IDLE_MS = 60_000;
const READS = ['get', 'list', 'watch'];

interface Activity {
  renewals: number;
  writes: number;
  fetches: number;
  renders: number;
}

interface Counters {
  auditOffset: number;
  fetches: number;
  renders: number;
}

const idleActivity = new WeakMap<DevCluster, Activity>();

/** What the provisioners did in the idle minute. The memory rows wait for it too, before they disturb the cluster. */
export async function settle(cluster: DevCluster, settings: Settings): Promise<Activity> {
  const known = idleActivity.get(cluster);
  if (known) return known;
  await fleetOf(cluster, settings);
  // The Event of the last install or repair may follow it by a moment.
  await delay(1000);
  const before = await readCounters(cluster, settings);
  await delay(Math.max(scaled(IDLE_MS, settings), 3000));
  const activity = await activitySince(cluster, settings, before);
  idleActivity.set(cluster, activity);
  return activity;
}

export const steadyState: Row = {
  name: 'steady-state',
  target: 'no write but Lease renewals; no fetch, no render',
  cluster: 'fleet',
  async measure(cluster, settings) {
    const idle = await settle(cluster, settings);
    const fleet = await fleetOf(cluster, settings);
    const mark = { ...(await readCounters(cluster, settings)), renders: 0 };
    await cluster.restart('plain');
    await waitFor('every deployment to be reconciled after the restart', async () => {
      await delay(1000);
      const read = (prefix: string): Promise<number> => cluster.metric('plain', prefix);
      const reconciles = await read('controller_runtime_reconcile_total{controller="bundledeployment"');
      const pending = (await read('workqueue_depth')) + (await read('controller_runtime_active_workers'));
      return reconciles >= fleet.members.length && pending === 0;
    });
    const restart = await activitySince(cluster, settings, mark);
    const isQuiet = ({ writes, fetches, renders }: Activity): boolean => writes + fetches + renders === 0;
    const describe = ({ writes, fetches, renders }: Activity): string =>
      `${writes} writes, ${fetches} fetches, ${renders} renders`;
    // The renewals prove that the log is read right.
    return finding(
      idle.renewals > 0 && isQuiet(idle) && isQuiet(restart),
      `idle: ${describe(idle)} (${idle.renewals} renewals); restart: ${describe(restart)}`,
    );
  },
};

async function readCounters(cluster: DevCluster, settings: Settings): Promise<Counters> {
  const { members } = await fleetOf(cluster, settings);
  return {
    auditOffset: (await stat(join(cluster.dir, 'audit.log'))).size,
    fetches: members.reduce((sum, { source }) => sum + cluster.archives.fetches(source), 0),
    renders: await cluster.metric('plain', 'rukpak_renders_total'),
  };
}

async function activitySince(cluster: DevCluster, settings: Settings, mark: Counters): Promise<Activity> {
  const { auditOffset, fetches, renders } = await readCounters(cluster, settings);
  const activity = { renewals: 0, writes: 0, fetches: fetches - mark.fetches, renders: renders - mark.renders };
  const input = createReadStream(join(cluster.dir, 'audit.log'), { start: mark.auditOffset, end: auditOffset - 1 });
  for await (const line of createInterface({ input })) {
    const { verb, user, objectRef, requestURI } = JSON.parse(line) as AuditEntry;
    if (READS.includes(verb) || !user.username.startsWith(`system:serviceaccount:${SYSTEM_NAMESPACE}:`)) continue;
    if (objectRef?.resource === 'leases') activity.renewals++;
    else if (activity.writes++ < 5) note(`unexpected write: ${verb} ${requestURI}`);
  }
  return activity;
}
