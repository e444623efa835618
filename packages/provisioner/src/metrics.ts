import type { BundleDeployment } from '@rukpak/api';
import { cacheKey } from '@rukpak/kube';
import { Counter, Gauge, Histogram, Registry, collectDefaultMetrics } from 'prom-client';

export interface Readings {
  queues: Record<string, { depth: number; active: number }>;
  concurrency: number;
  deployments: BundleDeployment[];
  storedBytes: Record<string, number>;
}

/** Under controller-runtime's names where it has one, so that existing dashboards and alerts work. */
export class Metrics {
  readonly #registry = new Registry();
  readonly reconciles = this.#counter(
    'controller_runtime_reconcile_total',
    'Reconciles, by result.',
    'controller',
    'result',
  );
  readonly reconcileErrors = this.#counter(
    'controller_runtime_reconcile_errors_total',
    'Reconciles that failed.',
    'controller',
  );
  readonly retries = this.#counter('workqueue_retries_total', 'Retries with backoff.', 'name');
  readonly requests = this.#counter('rest_client_requests_total', 'Requests to the API server.', 'code', 'method');
  readonly repairs = this.#counter('rukpak_repairs_total', 'Objects restored after drift.', 'kind');
  readonly fetches = this.#counter('rukpak_fetches_total', 'Attempts to fetch a source.', 'source');
  readonly lookups = this.#counter('rukpak_lookups_total', 'Requests for what a source offers.', 'result');
  readonly newVersions = this.#counter('rukpak_new_versions_total', 'New versions that deployments have found.');
  readonly webhooks = this.#counter('rukpak_webhook_calls_total', 'Calls to the webhook listener.', 'code');
  readonly renders = this.#counter('rukpak_renders_total', 'Attempts to render a revision.');
  readonly leader = this.#gauge('leader_election_master_status', '1 while this process leads.', 'name');
  readonly reconcileSeconds = new Histogram({
    name: 'controller_runtime_reconcile_time_seconds',
    help: 'Duration of a reconcile.',
    labelNames: ['controller'],
    buckets: [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120],
    registers: [this.#registry],
  });
  readonly #depth = this.#gauge('workqueue_depth', 'Keys waiting for a worker.', 'name');
  readonly #active = this.#gauge('controller_runtime_active_workers', 'Reconciles under way.', 'controller');
  readonly #workers = this.#gauge(
    'controller_runtime_max_concurrent_reconciles',
    'Most reconciles at once.',
    'controller',
  );
  readonly #stored = this.#gauge('rukpak_stored_bytes', 'Compressed bytes kept in Secrets.', 'purpose');
  readonly #pending = this.#gauge('rukpak_bundledeployment_pending_plan', '1 while a plan waits for approval.', 'name');
  readonly #conditions = this.#gauge(
    'rukpak_bundledeployment_condition',
    '1 for each condition as it stands.',
    'name',
    'type',
    'status',
    'reason',
  );

  constructor() {
    // At the default of 10 ms, sampling the event loop would be most of an idle process's work.
    collectDefaultMetrics({ register: this.#registry, eventLoopMonitoringPrecision: 100 });
  }

  expose({ queues, concurrency, deployments, storedBytes }: Readings): Promise<string> {
    for (const [name, { depth, active }] of Object.entries(queues)) {
      this.#depth.set({ name }, depth);
      this.#active.set({ controller: name }, active);
      this.#workers.set({ controller: name }, concurrency);
    }
    for (const [purpose, bytes] of Object.entries(storedBytes)) this.#stored.set({ purpose }, bytes);
    this.#conditions.reset();
    this.#pending.reset();
    for (const { metadata, status: { conditions = [], pending } = {} } of deployments) {
      const name = cacheKey(metadata);
      if (pending) this.#pending.set({ name }, 1);
      for (const { type, status, reason } of conditions) this.#conditions.set({ name, type, status, reason }, 1);
    }
    return this.#registry.metrics();
  }

  #counter(name: string, help: string, ...labelNames: string[]): Counter {
    return new Counter({ name, help, labelNames, registers: [this.#registry] });
  }

  #gauge(name: string, help: string, ...labelNames: string[]): Gauge {
    return new Gauge({ name, help, labelNames, registers: [this.#registry] });
  }
}
