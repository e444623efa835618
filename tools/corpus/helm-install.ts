import { readFile } from 'node:fs/promises';
import { join } from 'node:path';

import { CRD, NAMESPACE, isKind, keyOf, refOf, type KubeObject } from '@rukpak/kube';

import type { Environment } from '../e2e/support/environment.js';
import { deploymentName, provisionerOf, type Check, type Corpus, type Entry } from './corpus.js';
import { declaredBy, deleteAll, differences, snapshot, type Snapshot } from './helm-state.js';
import { installed } from './install.js';
import { withNeededCrds } from './needed-crds.js';
import { rendered } from './rendered.js';

const SHOWN = 10;

/** Installs each chart with the helm command and then with the provisioner, and compares what they leave. */
export function helmInstallChecks({ directory, entries }: Corpus): Check[] {
  return entries
    .filter((entry) => provisionerOf(entry) === 'helm')
    .map((entry) => ({
      subject: entry.file,
      action: 'install',
      run: (env) => compare(env, entry, join(directory, entry.file)),
    }));
}

/** Runs `use` in a namespace of that name, and deletes the namespace with whatever is left in it. */
export async function withNamespace<T>(env: Environment, name: string, use: () => Promise<T>): Promise<T> {
  await env.gone({ ...NAMESPACE, name });
  await env.client.create({ ...NAMESPACE, metadata: { name } });
  const result = await use();
  await env.client.delete({ ...NAMESPACE, name });
  return result;
}

async function compare(env: Environment, entry: Entry, path: string): Promise<string> {
  const name = deploymentName(entry);
  const offline = await rendered(env, path, '--name', name);
  const crds = offline.filter((object) => isKind(object, CRD));

  /** Installs and uninstalls one way or the other, and then clears away what that has kept. */
  async function cycle(install: () => Promise<unknown>, uninstall: () => Promise<unknown>): Promise<Cycle> {
    await install();
    const { objects, hooks } = await declaredBy(env, name);
    const all = [...crds, ...objects, ...hooks];
    const running = await snapshot(env, name, all);
    await uninstall();
    const left = await snapshot(env, name, all);
    await deleteAll(env, left);
    return { running, kept: withoutHooks(left, hooks), hooks: hooks.length };
  }

  return withNeededCrds(env, entry.needs, offline, () =>
    withNamespace(env, name, async () => {
      const helms = await cycle(
        () => env.helm('install', name, path, '--namespace', name),
        () => env.helm('uninstall', name, '--namespace', name, '--wait'),
      );
      const source = env.serve(await readFile(path));
      const ours = await cycle(
        () => env.deploy(name, 'helm', source, { installNamespace: name }).then(() => installed(env, name)),
        () => env.uninstall(name),
      );

      // Unlike Helm, the provisioner keeps every claim on storage.
      const claimsAside = (kept: Snapshot): Snapshot =>
        new Map([...kept].filter(([, { kind }]) => kind !== 'PersistentVolumeClaim'));
      const found = [
        ...differences(helms.running, ours.running, { deep: entry.deterministic === true }),
        ...differences(claimsAside(helms.kept), claimsAside(ours.kept), { deep: false }).map(
          (line) => `after uninstall, ${line}`,
        ),
      ];
      if (found.length > 0) throw new Error(`${found.length} differences:\n${found.slice(0, SHOWN).join('\n')}`);
      const likeness = entry.deterministic ? 'equal to' : 'named as';
      return `${ours.running.size} objects ${likeness} Helm's, ${ours.hooks} hooks, ${ours.kept.size} kept at uninstall`;
    }),
  );
}

interface Cycle {
  running: Snapshot;
  /** What outlives the uninstall, apart from hooks. */
  kept: Snapshot;
  hooks: number;
}

function withoutHooks(objects: Snapshot, hooks: KubeObject[]): Snapshot {
  const identity = (object: KubeObject): string => keyOf({ ...refOf(object), namespace: undefined });
  const hookKeys = new Set(hooks.map(identity));
  return new Map([...objects].filter(([, object]) => !hookKeys.has(identity(object))));
}
