import { RECONCILE_ANNOTATION, type BundleDeployment } from '@rukpak/api';
import type { Policy, Signer } from '@rukpak/core/internal';
import { Failure, backoff } from '@rukpak/kube';
import type { SignatureCheck } from '@rukpak/lifecycle';

const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 300_000;

export interface CheckRequest {
  deployment: BundleDeployment;
  policy: Policy;
  /** Of what is checked. */
  key: string;
  /** The longest pause between two attempts that the deployment asks for. */
  intervalMs?: number;
  verify(signal: AbortSignal): Promise<Signer>;
}

interface Attempts {
  request: CheckRequest;
  /** All else that the answer depends on. */
  basis: string;
  check: SignatureCheck;
  failures: number;
  stopped: AbortController;
  timer?: NodeJS.Timeout;
}

/**
 * Checks one deployment's signatures outside its reconciles, so that no worker waits for a server. A check that fails
 * is repeated, because the signature may yet be published. Deployments share no answer.
 */
export class SignatureChecks {
  readonly #attempts = new Map<string, Attempts>();
  readonly #wake: () => void;

  constructor(wake: () => void) {
    this.#wake = wake;
  }

  /** What is known now. */
  watch(request: CheckRequest): SignatureCheck {
    const { metadata } = request.deployment;
    const reconcile = metadata.annotations?.[RECONCILE_ANNOTATION];
    const basis = JSON.stringify([metadata.uid, metadata.generation, reconcile, request.policy.anchors]);
    const known = this.#attempts.get(request.key);
    if (known?.basis === basis) return known.check;

    this.#stop(request.key);
    const attempts: Attempts = {
      request,
      basis,
      check: { state: 'checking' },
      failures: 0,
      stopped: new AbortController(),
    };
    this.#attempts.set(request.key, attempts);
    void this.#run(attempts);
    return attempts.check;
  }

  /** Ends every check but these. */
  keep(keys: readonly string[]): void {
    for (const key of this.#attempts.keys()) if (!keys.includes(key)) this.#stop(key);
  }

  get isEmpty(): boolean {
    return this.#attempts.size === 0;
  }

  #stop(key: string): void {
    const attempts = this.#attempts.get(key);
    clearTimeout(attempts?.timer);
    attempts?.stopped.abort();
    this.#attempts.delete(key);
  }

  async #run(attempts: Attempts): Promise<void> {
    const { request, stopped, check: before } = attempts;
    const check = await request.verify(stopped.signal).then(
      (signer): SignatureCheck => ({ state: 'signed', ...signer }),
      (error: unknown): SignatureCheck => ({ state: 'failed', failure: explained(Failure.from(error)) }),
    );
    if (stopped.signal.aborted) return;
    attempts.check = check;
    const isSame =
      check.state === 'failed' && before.state === 'failed' && check.failure.message === before.failure.message;
    if (!isSame) this.#wake();
    if (check.state === 'signed') return;
    const pauseMs = Math.min(
      backoff(++attempts.failures, FIRST_RETRY_MS, LONGEST_RETRY_MS),
      request.intervalMs ?? Infinity,
    );
    attempts.timer = setTimeout(() => void this.#run(attempts), pauseMs).unref();
  }
}

function explained(failure: Failure): Failure {
  if (failure.reason === 'Unverified' || failure.reason === 'InvalidInput') return failure;
  return failure.reworded((message) => `the signature could not be checked, and is tried again: ${message}`);
}
