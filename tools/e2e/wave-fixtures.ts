import { fieldAt, type KubeObject } from '@rukpak/kube';
import { SIMULATE_ANNOTATION } from '@rukpak/local-cluster';

import { job, withMeta } from './object-fixtures.js';
import { waitFor, type Environment } from './support/index.js';

/** Adds annotations whose names begin with `argocd.argoproj.io/`. */
export function argo(object: KubeObject, annotations: Record<string, string>): KubeObject {
  const added = Object.entries(annotations).map(([name, value]) => [`argocd.argoproj.io/${name}`, value]);
  return withMeta(object, { annotations: { ...object.metadata.annotations, ...Object.fromEntries(added) } });
}

export function inWave(wave: number, object: KubeObject): KubeObject {
  return argo(object, { 'sync-wave': String(wave) });
}

export function simulating(what?: 'pending' | 'fail'): { annotations?: Record<string, string> } {
  return what ? { annotations: { [SIMULATE_ANNOTATION]: what } } : {};
}

export function hookJob(namespace: string, name: string, hook: string, simulate?: 'pending' | 'fail'): KubeObject {
  return argo(job(namespace, name, { spec: { backoffLimit: 0 }, ...simulating(simulate) }), { hook });
}

/** Lets the Pods of a pending Job or workload start. */
export async function release(env: Environment, object: KubeObject): Promise<void> {
  const { namespace = '', name } = object.metadata;
  const app = fieldAt(object, 'spec', 'selector', 'matchLabels', 'app');
  const pods = ['pods', '-n', namespace, app ? `-l=app=${String(app)}` : `-l=job-name=${name}`];
  await waitFor(`a Pod of ${name}`, () => env.kubectl('get', ...pods, '-o=name').then(Boolean));
  await env.kubectl('annotate', ...pods, `${SIMULATE_ANNOTATION}-`);
}

/** The names that a provisioner has written in a namespace, in order, but for the canary. A deletion has a minus. */
export async function writesIn(env: Environment, namespace: string): Promise<string[]> {
  return (await env.auditLog())
    .filter(({ stage, user }) => stage === 'ResponseComplete' && user.username.includes('core-rukpak-io'))
    .filter(({ verb, objectRef }) => /patch|delete/.test(verb) && objectRef?.namespace === namespace)
    .filter(({ responseStatus, requestURI }) => (responseStatus?.code ?? 500) < 300 && !requestURI.includes('dryRun'))
    .sort((a, b) => a.requestReceivedTimestamp.localeCompare(b.requestReceivedTimestamp))
    .map(({ verb, objectRef }) => `${verb === 'delete' ? '-' : ''}${objectRef?.name}`)
    .filter((name) => !name.endsWith('-canary'));
}
