import assert from 'node:assert/strict';

import { fieldAt, hasStatus, isRecord, type KubeObject } from '@rukpak/kube';
import fc from 'fast-check';

import { withMeta } from '../object-fixtures.js';
import { Scenario } from '../scenario.js';
import { waitFor, type Environment } from '../support/index.js';
import { webhookConfiguration } from '../webhook-fixtures.js';
import { describeLeaf, leavesOf, setAt, valueAt, type LeafPath } from './leaves.js';
import { CASTS, definition, resource, type Subject } from './subjects.js';

const STEPS = 6;
const REPAIR_PATIENCE_MS = 30_000;
// It is refused in the last phase, when all the others have been applied.
const REFUSED = webhookConfiguration('refused', {}, []);

/** One object through a history. `checked` holds its declared and formerly declared leaves. */
interface Part {
  subject: Subject;
  manifest: KubeObject;
  checked: Map<string, LeafPath>;
}

/**
 * Tells a random history of installs, edits, upgrades and rollbacks. After each step, every declared or formerly
 * declared field must be as a fresh create has it, and at the end nothing more may be written.
 */
export async function liveThrough(env: Environment, seed: number): Promise<void> {
  const history = new History(env, seed);
  try {
    await history.run();
  } catch (error) {
    throw new Error(`seed ${seed}: ${(error as Error).message}\nafter:\n${history.told.join('\n')}`, { cause: error });
  }
}

class History {
  readonly told: string[] = [];
  readonly #it: Scenario;
  readonly #numbers: number[];
  readonly #parts: Part[];
  readonly #installed: KubeObject[][] = [];

  constructor(env: Environment, seed: number) {
    this.#it = new Scenario(env, `history-${seed}`);
    this.#numbers = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 2000 });
    const casts = new Set([CASTS[seed % CASTS.length] ?? [], this.#pick(CASTS)]);
    this.#parts = [...casts]
      .flat()
      .map((subject) => ({ subject, manifest: this.#variant(subject), checked: new Map() }));
  }

  async run(): Promise<void> {
    await this.#install(this.#parts.map(({ manifest }) => manifest));
    const steps = [this.#edit, this.#edit, this.#upgrade, this.#editAndUpgrade, this.#failUpgrade, this.#goBack];
    for (let count = 0; count < STEPS; count++) await this.#pick(steps).call(this);
    await this.#expectRest();
    await this.#it.uninstall();
  }

  #pick<T>(items: readonly T[]): T {
    return items[(this.#numbers.pop() ?? 0) % items.length] as T;
  }

  #variant(subject: Subject): KubeObject {
    const object = structuredClone(subject.base(this.#it.name));
    for (const [pointer, values] of Object.entries(subject.places)) setAt(object, pointer, this.#pick(values));
    if (subject === resource && fieldAt(object, 'spec', 'depth'))
      object.apiVersion = object.apiVersion.replace('/v1', '/v2');
    return JSON.parse(JSON.stringify(object)) as KubeObject;
  }

  #declare(manifests: KubeObject[]): void {
    for (const [index, part] of this.#parts.entries()) {
      // An empty value that is no longer declared names no field that could be cleared.
      for (const [key, path] of part.checked) if (isEmpty(valueAt(part.manifest, path))) part.checked.delete(key);
      part.manifest = manifests[index] as KubeObject;
      for (const path of declaredLeaves(part.manifest)) part.checked.set(describeLeaf(path), path);
    }
  }

  async #install(manifests: KubeObject[]): Promise<void> {
    this.told.push(
      `install ${JSON.stringify(manifests.filter((_, index) => this.#parts[index]?.subject !== definition))}`,
    );
    this.#declare(manifests);
    this.#installed.push(manifests);
    await this.#it.install(manifests);
    assert.deepEqual(await this.#differences(), []);
  }

  #upgrade(): Promise<void> {
    return this.#install(this.#parts.map(({ subject }) => this.#variant(subject)));
  }

  #goBack(): Promise<void> {
    return this.#install(this.#pick(this.#installed));
  }

  async #editAndUpgrade(): Promise<void> {
    await this.#it.amend({ suspend: true });
    await this.#it.condition('Progressing', { reason: 'Suspended' });
    for (const part of this.#parts) await this.#meddle(part);
    await this.#upgrade();
  }

  async #failUpgrade(): Promise<void> {
    const good = this.#parts.map(({ manifest }) => manifest);
    // A rollback leaves CRDs as they are.
    const failing = this.#parts.map(({ subject, manifest }) =>
      subject === definition ? manifest : this.#variant(subject),
    );
    this.told.push(`fail ${JSON.stringify(failing.filter((manifest) => !good.includes(manifest)))}`);
    this.#declare(failing);
    this.#declare(good);
    await this.#it.deploy([...failing, REFUSED]);
    await waitFor(
      'the rollback',
      async () => {
        const { metadata, status } = await this.#it.deployment();
        return status?.conditions?.some(
          ({ message, observedGeneration }) =>
            observedGeneration === metadata.generation && message.includes('Rolled back'),
        );
      },
      { explain: async () => JSON.stringify((await this.#it.deployment()).status) },
    );
    assert.deepEqual(await this.#differences(), []);
  }

  async #edit(): Promise<void> {
    for (const part of this.#parts) await this.#meddle(part);
    await waitFor('the repair', async () => (await this.#differences()).length === 0, {
      timeoutMs: REPAIR_PATIENCE_MS,
      explain: async () =>
        [...(await this.#differences()), JSON.stringify((await this.#it.deployment()).status)].join('\n'),
    });
  }

  /** Changes two declared places, and perhaps adds an entry to a list. What the server refuses is skipped. */
  async #meddle(part: Part): Promise<void> {
    const { subject, manifest, checked } = part;
    const valueOf = (object: KubeObject, pointer: string): unknown => fieldAt(object, ...pointer.split('/').slice(1));
    const declared = Object.keys(subject.places).filter((pointer) => valueOf(manifest, pointer) !== undefined);
    const changes = [0, 1].flatMap(() => {
      const pointer = this.#pick(declared) as string | undefined;
      return pointer ? [[pointer, this.#pick(subject.places[pointer] ?? [])] as const] : [];
    });
    const addition = this.#pick([undefined, ...Object.entries(subject.additions ?? {})]);
    const fieldManager = this.#pick(['kubectl-edit', 'somebody']);

    const { client } = this.#it.env;
    const edited = await waitFor('an edit without a conflict', async () => {
      const object = await this.#it.exists(manifest);
      for (const [pointer, value] of changes) setAt(object, pointer, value);
      if (addition) setAt(object, addition[0], [...((valueOf(object, addition[0]) ?? []) as unknown[]), addition[1]]);
      return client.replace(object, { fieldManager }).catch((error: unknown) => {
        if (hasStatus(error, 404, 409)) return undefined;
        if (hasStatus(error, 400, 422)) return 'refused';
        throw error;
      });
    });
    if (edited === 'refused') return;
    this.told.push(`edit ${manifest.kind} ${JSON.stringify({ changes, addition })}`);

    // Where the edit has set a field that is no longer declared, that field is now somebody else's.
    const ours = new Set(declaredLeaves(manifest).map(describeLeaf));
    const touched = [...changes.map(([pointer]) => pointer), addition?.[0]].map((pointer) =>
      pointer?.split('/').at(-1),
    );
    for (const [key, path] of checked) {
      if (!ours.has(key) && path.some((step) => touched.includes(String(step)))) checked.delete(key);
    }
  }

  async #differences(): Promise<string[]> {
    const found = await Promise.all(
      this.#parts.map(async ({ subject, manifest, checked }) => {
        const [live, fresh] = await Promise.all([this.#it.live(manifest), this.#freshCreate(subject, manifest)]);
        return [...checked].flatMap(([key, path]) => {
          const [actual, expected] = [live, fresh].map((object) => JSON.stringify(valueAt(object, path), sortedKeys));
          // The twin of a CRD needs another group.
          const isTwins = subject === definition && key === '.spec.group.';
          return actual === expected || isTwins
            ? []
            : [`${manifest.kind} ${key} is ${actual}, but ${expected} when fresh`];
        });
      }),
    );
    return found.flat();
  }

  #freshCreate(subject: Subject, manifest: KubeObject): Promise<KubeObject> {
    const twin = structuredClone(withMeta(manifest, { name: `${manifest.metadata.name}-fresh` }));
    if (subject === definition) setAt(twin, '/spec/group', `${String(fieldAt(manifest, 'spec', 'group'))}-fresh`);
    return this.#it.env.client.create(twin, { dryRun: true });
  }

  async #expectRest(): Promise<void> {
    const restored = async (): Promise<string[]> =>
      (await this.#it.events()).filter((event) => event.startsWith('Repaired') && event.includes('Restored'));
    // It must be a good spec again, so that a change to it tries nothing anew.
    await this.#install(this.#parts.map(({ manifest }) => manifest));
    const before = await restored();
    // A new rule has every object compared afresh.
    await this.#it.amend({ ignoreDifferences: [{ kind: 'Nothing', jsonPointers: ['/spec'] }] });
    await this.#it.env.installed(this.#it.name);
    assert.deepEqual(await restored(), before);
  }
}

function declaredLeaves({ apiVersion, kind, metadata: { labels }, ...body }: KubeObject): LeafPath[] {
  return leavesOf({ ...body, ...(labels && { metadata: { labels } }) });
}

function isEmpty(value: unknown): boolean {
  return value === null || (typeof value === 'object' && Object.keys(value).length === 0);
}

function sortedKeys(_key: string, value: unknown): unknown {
  return isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => a.localeCompare(b))) : value;
}
