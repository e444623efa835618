// Needs promtool on the PATH, as Debian's package prometheus has it.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { toYaml } from '@rukpak/kube';
import { runCommand } from '@rukpak/local-cluster';
import { expect, onTestFinished, test } from 'vitest';

import { dashboardQueries, ruleFile } from './shipped.js';

async function promtool(command, name, content) {
  const cwd = await mkdtemp(join(tmpdir(), 'alerts-'));
  onTestFinished(() => rm(cwd, { recursive: true }));
  await writeFile(join(cwd, 'rules.yaml'), toYaml(ruleFile));
  await writeFile(join(cwd, name), toYaml(content));
  const { code, stdout, stderr } = await runCommand('promtool', [command, 'rules', name], { cwd });
  expect(code, stdout + stderr).toBe(0);
}

const condition = (type, status, reason, instance = 'a') =>
  `rukpak_bundledeployment_condition{job="plain", instance="${instance}", name="shop", type="${type}", status="${status}", reason="${reason}"}`;
const leader = (instance, name = 'core-rukpak-io-plain') =>
  `leader_election_master_status{job="plain", instance="${instance}", name="${name}"}`;
const DEPTH = 'workqueue_depth{job="plain", instance="a", name="bundle"}';
const DONE = 'controller_runtime_reconcile_total{job="plain", instance="a", controller="bundle", result="success"}';
const PLAN = 'rukpak_bundledeployment_pending_plan{job="plain", instance="a", name="shop"}';
const FAILED = condition('Installed', 'False', 'InstallFailed');
const UNHEALTHY = condition('Healthy', 'False', 'Unhealthy');
const [ALWAYS, NEVER] = ['1x1500', '0x1500'];

// Each series has a value a minute.
test.each([
  [
    'a failed install',
    { [FAILED]: ALWAYS, [condition('Healthy', 'False', 'InstallationStatusFalse')]: ALWAYS },
    '20m',
    'RukpakNotInstalled',
  ],
  ['one that has only just failed', { [FAILED]: ALWAYS }, '10m', ''],
  [
    'one whose leader and reason change',
    { [FAILED]: '1x9 stale', [condition('Installed', 'False', 'UpgradeFailed', 'b')]: '_x10 1x20' },
    '20m',
    'RukpakNotInstalled',
  ],
  [
    'an upgrade that does not unpack',
    {
      [condition('Installed', 'True', 'InstallationSucceeded')]: ALWAYS,
      [condition('HasValidBundle', 'False', 'UnpackFailed')]: ALWAYS,
    },
    '20m',
    'RukpakNotInstalled',
  ],
  ['a crash loop', { [UNHEALTHY]: ALWAYS }, '20m', 'RukpakUnhealthy'],
  [
    'a suspended deployment',
    { [FAILED]: ALWAYS, [UNHEALTHY]: ALWAYS, [PLAN]: ALWAYS, [condition('Progressing', 'False', 'Suspended')]: ALWAYS },
    '1450m',
    '',
  ],
  [
    'a source that fails',
    { [condition('SourceResolved', 'False', 'LookupFailed')]: ALWAYS },
    '35m',
    'RukpakSourceFailing',
  ],
  ['a source that has recovered', { [condition('SourceResolved', 'False', 'LookupFailed')]: '1x25 stale' }, '35m', ''],
  ['a plan of an hour ago', { [PLAN]: ALWAYS }, '1h', ''],
  ['a plan of yesterday', { [PLAN]: ALWAYS }, '1450m', 'RukpakApprovalWaiting'],
  ['two standbys', { [leader('a')]: NEVER, [leader('b')]: NEVER }, '10m', 'RukpakNoLeader'],
  ['a provisioner whose Pods have gone', { [leader('a')]: '1x5 stale' }, '3h', 'RukpakNoLeader'],
  ['a failover', { [leader('a')]: '1x5 stale', [leader('b')]: '0x6 1x30' }, '20m', ''],
  ["another product's controller", { [leader('a', 'other')]: NEVER }, '10m', ''],
  [
    'a leader that finishes nothing',
    { [leader('a')]: ALWAYS, [DEPTH]: '3x30', [DONE]: '7x30' },
    '20m',
    'RukpakQueueStuck',
  ],
  ['a leader that never has', { [leader('a')]: ALWAYS, [DEPTH]: '3x30' }, '20m', 'RukpakQueueStuck'],
  ['a leader that is busy', { [leader('a')]: ALWAYS, [DEPTH]: '300x30', [DONE]: '0+9x30' }, '20m', ''],
  ["a standby's queue", { [leader('a')]: NEVER, [leader('b')]: ALWAYS, [DEPTH]: '3x30' }, '20m', ''],
])('the alerts for %s', async (_case, series, time, alert) => {
  const firing = {
    expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
    eval_time: time,
    exp_samples: alert ? [{ labels: `{alertname="${alert}"}`, value: 1 }] : [],
  };
  const input = Object.entries(series).map(([name, values]) => ({ series: name, values }));
  const tests = [{ interval: '1m', input_series: input, promql_expr_test: [firing] }];
  await promtool('test', 'test.yaml', { rule_files: ['rules.yaml'], tests });
});

test("the dashboard's queries parse", async () => {
  const rules = dashboardQueries.map((expr, index) => ({ record: `query${index}`, expr }));
  await promtool('check', 'queries.yaml', { groups: [{ name: 'dashboard', rules }] });
});
