import { Failure, SECRET, groupOf, isKind, messageOf, type Kind, type KubeObject } from '@rukpak/kube';

import { compile, type Evaluation } from './expression.js';
import { isBehindItsSpec, type HealthProblem } from './rules.js';

/** CEL that takes the place of the built-in rule for a kind, or for every kind of a group. */
export interface HealthCheck {
  group?: string;
  kind?: string;
  healthy: string;
  failed?: string;
}

export interface Judgement {
  problem?: HealthProblem;
  /** The same object may be judged otherwise next time. */
  isProvisional?: boolean;
}

const FIELDS = ['failed', 'healthy'] as const;

/** The place of the check that judges this kind, or -1. One that names the kind comes before one for its whole group. */
export function indexOfCheck(checks: readonly HealthCheck[], { apiVersion, kind }: Kind): number {
  const find = (wanted: string): number =>
    checks.findIndex((check) => (check.group ?? '') === groupOf(apiVersion) && (check.kind ?? '') === wanted);
  return find(kind) >= 0 ? find(kind) : find('');
}

export function hasHealthCheck({ healthChecks = [] }: { healthChecks?: readonly HealthCheck[] }, kind: Kind): boolean {
  return healthChecks.length > 0 && indexOfCheck(healthChecks, kind) >= 0;
}

/** Refuses the first expression that does not compile, by its field's name. */
export async function requireValidChecks(checks: readonly HealthCheck[] = []): Promise<void> {
  for (const [index, check] of checks.entries()) {
    if (check.group?.includes('/') || check.group === 'v1')
      throw new Failure('InvalidInput', `spec.healthChecks[${index}].group must be an API group: remove its version`);
    for (const field of FIELDS.filter((name) => check[name])) {
      await compile(check[field] ?? '').catch((error: unknown) => {
        throw new Failure('InvalidInput', `spec.healthChecks[${index}].${field} is not valid CEL: ${messageOf(error)}`);
      });
    }
  }
}

export async function judge(checks: readonly HealthCheck[], object: KubeObject): Promise<Judgement> {
  const index = indexOfCheck(checks, object);
  const behind = isBehindItsSpec(object);
  if (behind) return { problem: behind };

  for (const field of FIELDS) {
    const text = checks[index]?.[field];
    if (!text) continue;
    const name = `spec.healthChecks[${index}].${field}`;
    const result = await evaluate(text, object);
    if (result.state === 'decided') {
      if (field === 'failed' && result.value) return { problem: { state: 'Failed', detail: `${name} is true` } };
      if (field === 'healthy' && !result.value) return { problem: { state: 'InProgress', detail: `${name} is false` } };
    } else if (field === 'healthy' || result.state !== 'missing') {
      // The library's message may quote what it has read.
      const reason = isKind(object, SECRET) && result.state !== 'tooCostly' ? '' : `: ${result.reason}`;
      const problem = { state: 'InProgress', detail: `${name} cannot be evaluated${reason}` } as const;
      return { problem, isProvisional: result.state === 'tooCostly' };
    }
  }
  return {};
}

function evaluate(text: string, object: KubeObject): Promise<Evaluation> {
  return compile(text).then(
    (expression) => expression(object),
    (error: unknown) => ({ state: 'error', reason: messageOf(error) }),
  );
}
