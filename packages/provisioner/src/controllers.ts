import { BUNDLE, BUNDLE_DEPLOYMENT, type Bundle, type BundleDeployment } from '@rukpak/api';
import { deploymentOf, hasClass, needsReconcile, parseLabelSelector } from '@rukpak/core';
import { Lookups } from '@rukpak/core/internal';
import { Tracker } from '@rukpak/engine';
import { Failure, Informer, WorkQueue, hasStatus, messageOf, type Result } from '@rukpak/kube';
import { LABELLING, RevisionStore } from '@rukpak/revisions';

import { BundleCache } from './bundle/cache.js';
import { ContentStore } from './bundle/content-store.js';
import { reconcileBundle } from './bundle/reconcile.js';
import type { DeploymentMemory } from './deployment/context.js';
import { Dependencies } from './deployment/dependencies.js';
import { Follower } from './deployment/follower.js';
import { Operators } from './deployment/operators.js';
import { reconcileDeployment } from './deployment/reconcile.js';
import { watchRecords } from './deployment/record-watch.js';
import { withShutdown, type Environment } from './environment.js';
import { EventRecorder } from './events.js';
import type { Readings } from './metrics.js';
import { ReferenceWatcher } from './references.js';
import { CLASS_FIELD, watchOptions, withoutManagedFields } from './resource-watch.js';
import type { Runtime } from './runtime.js';
import { StatusWriter } from './status-writer.js';

/** Connects the watches to the two reconcilers. */
export class Controllers {
  readonly #runtime: Runtime;
  readonly #bundleQueue: WorkQueue;
  readonly #deploymentQueue: WorkQueue;
  readonly #memories = new Map<string, DeploymentMemory & { uid?: string }>();
  #recordsWatched?: Promise<void>;
  #working = false;

  constructor(environment: Environment) {
    const { id, client, store, options, log, metrics } = environment;
    this.#bundleQueue = createQueue(environment, 'bundle', (name) => this.#reconcileBundle(name));
    this.#deploymentQueue = createQueue(environment, 'bundledeployment', (name) => this.#reconcileDeployment(name));
    const wake = (name: string | undefined): void => this.#wakeDeployment(name);

    const deployments = new Informer<BundleDeployment>(client, {
      ...watchOptions(environment, BUNDLE_DEPLOYMENT),
      fieldSelector: `${CLASS_FIELD}=${id}`,
      labelSelector: options.watchLabelSelector || undefined,
      resyncMs: options.resyncPeriod,
      project: withoutManagedFields<BundleDeployment>,
      onChange: (name, current, previous) => {
        // Another shard may write the ledger before the deployment is back, even if no reconcile comes between.
        if (!previous) this.#runtime.revisions.forget(name);
        // Deleting raises the generation too.
        if (current?.metadata.generation !== previous?.metadata.generation)
          this.#memories.get(name)?.overtaken?.abort(new Error('the deployment has changed'));
        if (needsReconcile(current, previous)) this.#deploymentQueue.add(name);
      },
    });
    const bundles = new BundleCache(environment, (current, previous) => {
      const bundle = current ?? previous;
      if (bundle && hasClass(bundle, id) && needsReconcile(current, previous))
        this.#bundleQueue.add(bundle.metadata.name);
      if (current !== previous) for (const version of [current, previous]) wake(version && deploymentOf(version));
    });
    const content = new ContentStore(environment, (name) => {
      const bundle = bundles.ofOurClass(name);
      if (!bundle || bundle.metadata.deletionTimestamp) return false;
      this.#bundleQueue.add(name);
      return true;
    });
    const references = new ReferenceWatcher(environment);
    const lookups = new Lookups((succeeded) => metrics.lookups.inc({ result: succeeded ? 'success' : 'error' }));
    this.#runtime = {
      ...environment,
      shard: parseLabelSelector(options.watchLabelSelector),
      deployments,
      bundles,
      content,
      operators: new Operators(environment, deployments, bundles, content),
      revisions: new RevisionStore(client, store),
      tracker: new Tracker(client, {
        labelling: LABELLING,
        wake,
        watchTimeoutMs: options.watchTimeout,
        onError: ({ kind }, error) => log.warn({ kind, error: messageOf(error) }, 'watch failed'),
      }),
      dependencies: new Dependencies(environment, wake),
      references,
      lookups,
      follower: new Follower(environment, lookups, references, wake),
      events: new EventRecorder(id, client, log),
      status: new StatusWriter(id, client, log, (written) => {
        if (written.kind === BUNDLE.kind) bundles.observe(written as Bundle);
        else deployments.observe(written);
      }),
    };
  }

  /** Resolves when the caches are filled. A standby replica stops here. */
  async sync(): Promise<void> {
    const { deployments, bundles, content } = this.#runtime;
    await Promise.all([deployments, ...bundles.informers, content.informer].map((informer) => informer.start()));
  }

  /** The deployments of our class in our shard. */
  deployments(): BundleDeployment[] {
    return this.#runtime.deployments.values();
  }

  start(): void {
    this.#working = true;
    this.#bundleQueue.start();
    this.#deploymentQueue.start();
  }

  async drain(): Promise<void> {
    await Promise.all([this.#bundleQueue.drain(), this.#deploymentQueue.drain()]);
  }

  readings(): Readings {
    const { options, deployments, content, revisions } = this.#runtime;
    return {
      queues: { bundle: this.#bundleQueue, bundledeployment: this.#deploymentQueue },
      concurrency: options.concurrency,
      // Only the leader reports these, so that a sum over replicas is right.
      deployments: this.#working ? deployments.values() : [],
      storedBytes: this.#working ? { content: content.storedBytes, revision: revisions.storedBytes } : {},
    };
  }

  /** Every secondary event passes through the filtered cache here. Skipping this step was RukPak's bug. */
  #wakeDeployment(name: string | undefined): void {
    if (name && this.#runtime.deployments.get(name)) this.#deploymentQueue.add(name);
  }

  async #reconcileBundle(name: string): Promise<Result | undefined> {
    const { bundles, references, shard } = this.#runtime;
    const reader = `${BUNDLE.kind}/${name}`;
    const bundle = bundles.ofOurClass(name);
    if (!bundle || !shard.matches(bundle.metadata.labels)) return void references.close(reader);
    return reconcileBundle(
      this.#runtime,
      bundle,
      references.open(reader, () => this.#bundleQueue.add(name)),
    );
  }

  async #reconcileDeployment(name: string): Promise<Result | undefined> {
    const { deployments, references, tracker } = this.#runtime;
    await this.#watchRecords();
    const deployment = deployments.get(name);
    if (this.#memories.get(name)?.uid !== deployment?.metadata.uid) this.#forget(name);
    // Gone from the cache may only mean moved to another shard. Nothing but a deletionTimestamp uninstalls.
    if (!deployment) return undefined;

    const memory = this.#memories.get(name) ?? { uid: deployment.metadata.uid };
    this.#memories.set(name, memory);
    const named = references.open(`${BUNDLE_DEPLOYMENT.kind}/${name}`, () => this.#wakeDeployment(name));
    return withShutdown(this.#runtime.signal, async (controller) => {
      memory.overtaken = controller;
      const result = await reconcileDeployment(this.#runtime, deployment, named, memory, controller.signal).finally(
        () => (memory.overtaken = undefined),
      );
      if (!controller.signal.aborted) tracker.sweep(name);
      return result;
    });
  }

  /** This watch hears of every provisioner's records, so a standby, or one that has nothing to do, goes without it. */
  #watchRecords(): Promise<void> {
    const { deployments, revisions } = this.#runtime;
    return (this.#recordsWatched ??= watchRecords(this.#runtime, revisions, {
      isOurs: (name) => deployments.get(name) !== undefined,
      wake: (name) => this.#wakeDeployment(name),
    }).start());
  }

  #forget(name: string): void {
    const { references, tracker, revisions, dependencies, follower } = this.#runtime;
    follower.stop(name);
    this.#memories.delete(name);
    references.close(`${BUNDLE_DEPLOYMENT.kind}/${name}`);
    tracker.release(name);
    revisions.forget(name);
    dependencies.watch(name, []);
  }
}

function createQueue(
  { options, metrics, log, signal }: Environment,
  controller: string,
  reconcile: (name: string) => Promise<Result | undefined>,
): WorkQueue {
  return new WorkQueue({
    concurrency: options.concurrency,
    async reconcile(name) {
      const stopTimer = metrics.reconcileSeconds.startTimer({ controller });
      const result = await reconcile(name).finally(stopTimer);
      metrics.reconciles.inc({
        controller,
        result: result?.requeueAfterMs === undefined ? 'success' : 'requeue_after',
      });
      return result;
    },
    onError(name, error) {
      metrics.reconciles.inc({ controller, result: 'error' });
      metrics.reconcileErrors.inc({ controller });
      metrics.retries.inc({ name: controller });
      // A conflict only says that the cache was a step behind.
      const level = hasStatus(Failure.from(error).cause, 409) || signal.aborted ? 'debug' : 'error';
      log[level]({ controller, name, error: messageOf(error) }, 'reconcile failed');
    },
  });
}
