import type { BundleDeploymentStatus, Condition } from '@rukpak/api';

import type { ObjectHealth } from '../inspect/object-health.js';
import { paint, printable, type Style } from '../terminal.js';
import { describeRunning, pendingLines, statusCell } from './descriptions.js';
import { table, type Cell } from './table.js';

export interface StatusReport {
  name: string;
  format: string;
  source: string;
  /** The deployment's `status.source`. */
  running?: BundleDeploymentStatus['source'];
  /** The deployment's `status.pending`. */
  plan?: BundleDeploymentStatus['pending'];
  namespace?: string;
  activeBundle?: string;
  /** The one that is installed. */
  revision?: number;
  /** A newer one that is not. `objects` are then its objects. */
  pending?: { number: number; state: string };
  summary: string;
  waitingFor?: string;
  generation?: number;
  conditions: Condition[];
  objects?: ObjectHealth[];
}

const HEALTH_STYLES: Partial<Record<ObjectHealth['health'], Style>> = {
  Healthy: 'green',
  Failed: 'red',
  NotFound: 'red',
};

export function statusLines(report: StatusReport): string[] {
  const { revision, pending, objects } = report;
  const facts = {
    Name: report.name,
    Format: report.format,
    Source: report.source,
    Version: report.running && describeRunning(report.running),
    'Signed by': report.running?.signer,
    Path: report.running?.path?.map((step) => (step === report.running?.version ? `[${step}]` : step)).join(' -> '),
    Namespace: report.namespace,
    Bundle: report.activeBundle,
    Revision: [revision, pending && `(${pending.number} is ${pending.state})`].filter(Boolean).join(' '),
    Status: report.summary.split(': ', 1)[0],
    'Waiting for': report.waitingFor,
  };
  return [
    ...table(Object.entries(facts).flatMap(([label, value]) => (value ? [[`${label}:`, printable(value)]] : []))),
    ...(report.plan ? ['', ...pendingLines(report.plan)] : []),
    '',
    paint('bold', 'Conditions:'),
    ...table(report.conditions.flatMap((condition) => conditionRows(condition, report.generation))),
    ...(objects?.length ? ['', paint('bold', 'Objects:'), ...table(treeRows(objects))] : []),
  ];
}

function conditionRows(condition: Condition, generation: number | undefined): Cell[][] {
  const { type, reason, message, observedGeneration } = condition;
  const stale = observedGeneration && observedGeneration !== generation ? ' (of an earlier spec)' : '';
  const [first = '', ...rest] = message.split('\n');
  return [[`  ${type}`, statusCell(condition), reason + stale, first], ...rest.map((line) => ['', '', '', line])];
}

function treeRows(objects: readonly ObjectHealth[]): Cell[][] {
  const namespaces = [...new Set(objects.map(({ namespace }) => namespace ?? ''))].sort();
  return namespaces.flatMap((namespace) => {
    const members = objects.filter((object) => (object.namespace ?? '') === namespace);
    const branches = members.map(({ kind, name, health, detail = '' }, index): Cell[] => [
      `  ${index === members.length - 1 ? '└─' : '├─'} ${kind}/${name}`,
      { text: health, style: HEALTH_STYLES[health] ?? 'yellow' },
      detail,
    ]);
    return [[{ text: `  ${namespace ? `namespace ${namespace}` : 'cluster'}`, style: 'cyan' }], ...branches];
  });
}
