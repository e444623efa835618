import { majorOf } from '@rukpak/api/internal';
import type { Change } from '@rukpak/engine';
import { isSameManifest } from '@rukpak/engine/internal';
import { describeRef, fieldAt, groupKindOf, groupOf, recordsAt, type KubeObject } from '@rukpak/kube';

import { newlyGranted } from './rbac.js';

/** A change to one of these reaches beyond the deployment's own objects. */
const FAR_REACHING_KINDS = [
  'CustomResourceDefinition.apiextensions.k8s.io',
  'MutatingWebhookConfiguration.admissionregistration.k8s.io',
  'ValidatingWebhookConfiguration.admissionregistration.k8s.io',
  'BundleDeployment.core.rukpak.io',
  'NamespacedBundleDeployment.core.rukpak.io',
];

/** Each says what is risky about a change to the named object, if anything. */
const RISK_RULES: ((change: Change, name: string, all: readonly Change[]) => string | false | undefined)[] = [
  (change, name) => change.type === 'prune' && `deletes ${name}${change.warning ? `. ${change.warning}` : ''}`,
  ({ type }, name) => type === 'replace' && `replaces ${name}`,
  ({ type }, name) => type === 'adopt' && `adopts ${name}`,
  (change, name) => change.type === 'hook' && change.does === 'run' && `runs the ${change.event} hook ${name}`,
  (change, name) =>
    FAR_REACHING_KINDS.includes(groupKindOf(change.ref)) &&
    (change.type === 'detach' || isNewManifest(change)) &&
    `${change.type === 'create' ? 'creates' : 'changes'} ${name}`,
  (change, name, all) => {
    if (groupOf(change.ref.apiVersion) !== 'rbac.authorization.k8s.io' || !('wanted' in change) || !change.wanted)
      return false;
    // What the last revision granted was agreed to, even if somebody has taken it away since.
    const { manifest, previous } = change.wanted;
    const granted = newlyGranted(
      previous ?? ('live' in change ? change.live : undefined) ?? predecessorOf(manifest, all),
      manifest,
    );
    return granted && `widens RBAC: ${name} ${granted}`;
  },
];

/**
 * An operator's roles and bindings get new names with each version. What the plan deletes of the same kind then stands
 * for the old object, so that only what is really new is named. Those deletions make the plan risky in any case.
 */
function predecessorOf(manifest: KubeObject, all: readonly Change[]): KubeObject | undefined {
  const deleted = all.flatMap((change) =>
    change.type === 'prune' && change.ref.kind === manifest.kind && change.ref.namespace === manifest.metadata.namespace
      ? [change.live]
      : [],
  );
  const roleName = fieldAt(manifest, 'roleRef', 'name');
  const bindsOldRole =
    roleName !== undefined &&
    !all.some(({ type, ref }) => type === 'create' && ref.kind.endsWith('Role') && ref.name === roleName);
  if (deleted.length === 0 || bindsOldRole) return undefined;
  const [rules, subjects] = ['rules', 'subjects'].map((field) => deleted.flatMap((object) => recordsAt(object, field)));
  return { ...deleted[0], roleRef: manifest.roleRef, rules, subjects } as KubeObject;
}

/** False where the write only repairs what the last revision had too. */
function isNewManifest(change: Change): boolean {
  const wanted = change.type !== 'share' && 'wanted' in change ? change.wanted : undefined;
  return wanted !== undefined && (!wanted.previous || !isSameManifest(wanted.previous, wanted.manifest));
}

export function risksOf(changes: readonly Change[]): string[] {
  const risks = RISK_RULES.flatMap((rule) =>
    changes.flatMap((change) => rule(change, describeRef(change.ref), changes) || []),
  );
  return [...new Set(risks)];
}

export function majorVersionRisk(from: string | undefined, to: string | undefined): string | undefined {
  const [before, after] = [majorOf(from), majorOf(to)];
  const crosses = before !== undefined && after !== undefined && before !== after;
  return crosses ? `crosses a major version, from ${from} to ${to}` : undefined;
}
