import type { BundleDeployment } from '@rukpak/api';
import { limitMessage, type ChunkStore, type Format, type FormatContext, type LabelSelector } from '@rukpak/core';
import type { Tracker } from '@rukpak/engine';
import type { Informer, KubeClient } from '@rukpak/kube';
import type { Logger } from 'pino';

import type { BundleCache } from './bundle/cache.js';
import type { ContentStore } from './bundle/content-store.js';
import type { Dependencies } from './deployment/dependencies.js';
import type { EventRecorder } from './events.js';
import type { Metrics } from './metrics.js';
import type { Options } from './options.js';
import type { ReferenceWatcher } from './references.js';
import type { RevisionStore } from './revisions/store.js';
import type { StatusWriter } from './status-writer.js';

/** What a provisioner process is given. */
export interface Environment {
  id: string;
  format: Format;
  options: Options;
  /** Refuses to write unless this process leads. */
  client: KubeClient;
  store: ChunkStore;
  log: Logger;
  metrics: Metrics;
  /** Fires at shutdown. */
  signal: AbortSignal;
}

/** What the two reconcilers work with. */
export interface Runtime extends Environment {
  shard: LabelSelector;
  deployments: Informer<BundleDeployment>;
  bundles: BundleCache;
  content: ContentStore;
  revisions: RevisionStore;
  tracker: Tracker;
  dependencies: Dependencies;
  references: ReferenceWatcher;
  status: StatusWriter;
  events: EventRecorder;
}

/** Runs one call into the format under the time limit. */
export async function withFormatContext<T>(
  { options, signal }: Environment,
  call: (context: FormatContext) => Promise<T>,
): Promise<T> {
  return withShutdown(signal, async (controller) => {
    const expire = (): void =>
      controller.abort(new DOMException(limitMessage(options.limits, 'timeoutMs'), 'TimeoutError'));
    const timer = setTimeout(expire, options.limits.timeoutMs);
    try {
      return await call({ limits: options.limits, flags: options.formatFlags, signal: controller.signal });
    } finally {
      clearTimeout(timer);
    }
  });
}

/** A signal of the call's own. On Node 20, AbortSignal.any leaks an entry on a long-lived signal for every use. */
export async function withShutdown<T>(
  shutdown: AbortSignal,
  call: (controller: AbortController) => Promise<T>,
): Promise<T> {
  shutdown.throwIfAborted();
  const controller = new AbortController();
  const abort = (): void => controller.abort(shutdown.reason);
  shutdown.addEventListener('abort', abort);
  try {
    return await call(controller);
  } finally {
    shutdown.removeEventListener('abort', abort);
  }
}
