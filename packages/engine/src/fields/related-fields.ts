import { fieldAt, recordsAt } from '@rukpak/kube';

import type { Path } from './paths.js';

/** The server stores no blank string, so it takes such a field's alternative beside it without complaint. */
const ALTERNATIVE_TO: Record<string, string> = { valueFrom: 'value', subPathExpr: 'subPath' };

/** Defaults that the server works out from a sibling only once. Each gives what decides the default. */
const DERIVED_FROM: Record<string, (parent: unknown, path: Path) => boolean> = {
  policyTypes: (policy) => recordsAt(policy, 'egress').length > 0,
  // That of a bare Pod is immutable.
  imagePullPolicy: (container, path) =>
    path.includes('template') && /(^|\/)[^/:@]+(:latest(@.*)?)?$/.test(String(fieldAt(container, 'image'))),
};

/** Whether this field of a built-in kind would take the place of a sibling that is declared as blank. */
export function displacesBlank(name: string, declaredParent: unknown): boolean {
  return Object.hasOwn(ALTERNATIVE_TO, name) && fieldAt(declaredParent, ALTERNATIVE_TO[name] ?? '') === '';
}

/** Whether a fresh create would give this field of a built-in kind another default than the live object has. */
export function isOutdatedDefault(name: string, path: Path, liveParent: unknown, mergedParent: unknown): boolean {
  const derive = Object.hasOwn(DERIVED_FROM, name) ? DERIVED_FROM[name] : undefined;
  return derive !== undefined && derive(liveParent, path) !== derive(mergedParent, path);
}
