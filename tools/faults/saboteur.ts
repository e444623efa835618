import { CRD, ignoreNotFound, recordsAt, refOf } from '@rukpak/kube';
import { PROVISIONER_NAMES, waitFor, type ProvisionerName } from '@rukpak/local-cluster';

import type { Environment, Fault, FaultProxy, ProxiedRequest } from '../e2e/support/index.js';
import { Random } from './random.js';

const WRITES_PER_RESTART = 1000;
/** The share of requests that meets each of the three faults. */
const FAULT_RATE = 0.03;

export type Proxies = Record<ProvisionerName, FaultProxy>;
export type FaultCounts = Record<'kills' | 'restarts' | 'stalls' | '429s' | '500s' | 'lost replies', number>;

/** Makes life hard for provisioners that each reach the API server through a proxy of their own. */
export class Saboteur {
  readonly counts: FaultCounts = { kills: 0, restarts: 0, stalls: 0, '429s': 0, '500s': 0, 'lost replies': 0 };
  readonly #stopping = new AbortController();
  #writes = 0;

  constructor(
    readonly seed: number,
    readonly env: Environment,
    readonly proxies: Proxies,
    readonly note: (action: string) => void,
  ) {}

  /**
   * Goes on until the provisioners have sent that many writes, so a slow machine tests as much as a fast one.
   * Afterwards every provisioner runs, and no request is disturbed. Stalled watches stay stalled.
   */
  async work(writes: number): Promise<void> {
    const work = [this.#restartApiServer(writes), ...PROVISIONER_NAMES.map((name) => this.#harass(name, writes))];
    try {
      await Promise.all(work);
    } finally {
      this.#stopping.abort();
      await Promise.allSettled(work);
      for (const name of PROVISIONER_NAMES) this.proxies[name].intercept();
    }
  }

  async #harass(name: ProvisionerName, writes: number): Promise<void> {
    const dice = new Random(this.seed, `requests of ${name}`);
    this.proxies[name].intercept((request) => this.#faultFor(request, dice));
    const random = new Random(this.seed, name);
    for (let step = 0, due = random.between(20, 150); due < writes; step++, due += random.between(20, 150)) {
      await this.#untilWrites(due);
      if (step % 2 === 0) this.#stallWatches(name);
      else await this.#kill(name);
    }
  }

  #faultFor({ isWrite }: ProxiedRequest, random: Random): Fault | undefined {
    if (isWrite) this.#writes++;
    const faults = ['429s', '500s', 'lost replies'] as const;
    const fault = faults[Math.floor(random.fraction() / FAULT_RATE)];
    if (!fault || (fault === 'lost replies' && !isWrite)) return undefined;
    this.counts[fault]++;
    return { '429s': { status: 429, retryAfter: 1 }, '500s': { status: 500 }, 'lost replies': { drop: true } }[fault];
  }

  async #restartApiServer(writes: number): Promise<void> {
    const random = new Random(this.seed, 'API server');
    const restarts = Math.ceil(writes / WRITES_PER_RESTART);
    for (let restart = 0; restart < restarts; restart++) {
      await this.#untilWrites(((restart + random.between(0.2, 0.8)) * writes) / restarts);
      this.note('restarts the API server');
      this.counts.restarts++;
      await this.env.restartApiServer();
      this.note('the API server is ready');
      await this.#resumeEstablishing();
    }
    await this.#untilWrites(writes);
  }

  async #untilWrites(count: number): Promise<void> {
    await waitFor(`the provisioners to send ${Math.ceil(count)} writes`, () => this.#writes >= count, {
      timeoutMs: 300_000,
      signal: this.#stopping.signal,
    });
  }

  /** An API server that starts overlooks a half-established CRD until it changes, or five minutes have passed. */
  async #resumeEstablishing(): Promise<void> {
    const { client } = this.env;
    for (const crd of await client.list(CRD)) {
      const conditions = recordsAt(crd, 'status', 'conditions');
      if (conditions.some(({ type, status }) => type === 'Established' && status === 'True')) continue;
      const annotations = { restarts: String(this.counts.restarts) };
      await client.patch(refOf(crd), { metadata: { annotations } }).catch(ignoreNotFound);
    }
  }

  #stallWatches(name: ProvisionerName): void {
    this.note(`stalls the watches of ${name}`);
    this.counts.stalls += this.proxies[name].stallWatches();
  }

  async #kill(name: ProvisionerName): Promise<void> {
    this.note(`kills ${name}`);
    this.counts.kills++;
    const running = this.env.process(name);
    running.kill();
    const { signal } = await running.exited;
    if (signal !== 'SIGKILL')
      throw new Error(`the ${name} provisioner had exited by itself:\n${running.logs().slice(-2000)}`);
    await this.env.restart(name);
  }
}
