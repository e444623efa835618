import { summarize } from '@rukpak/kube';

/** What a schema has found, each problem after its field, such as `spec.patches[0].patch`. */
export function describeIssues(root: string, issues: readonly { path: PropertyKey[]; message: string }[]): string {
  const stepOf = (step: PropertyKey): string => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`);
  return summarize(issues.map(({ path, message }) => `${root}${path.map(stepOf).join('')}: ${message}`));
}
