import type { BundleSource } from '@rukpak/api';
import { pinnedSource } from '@rukpak/api/internal';

import { withChildSignal } from '../child-signal.js';
import { limitMessage, type TaskLimits } from '../limits.js';
import { kindOf, type SourceKind } from './kinds.js';
import { originOf } from './origin.js';
import type { Content, Offer, SourceContext, SourcePin, Version } from './source.js';

// Each step throws `InvalidInput` for what the user must change. Any other error is retried.

/** The versions that a source's repository offers. Empty for a kind of source that has none. */
export function listVersions(source: BundleSource, context: SourceContext): Promise<Version[]> {
  return runStep(
    source,
    context,
    async (kind, spec, limited) => ('list' in kind && (await kind.list?.(spec, limited))) || [],
  );
}

/** What a source offers now. Empty for a kind of source that cannot change. */
export function lookUp(source: BundleSource, context: SourceContext): Promise<Offer> {
  return runStep(source, context, async (kind, spec, limited) => (await kind.lookUp?.(spec, limited)) ?? {});
}

/**
 * Replaces a branch, tag or range with the commit or digest that it leads to now. No content is downloaded, and a
 * source that is already a pin costs no request.
 */
export function resolveSource(source: BundleSource, context: SourceContext): Promise<SourcePin> {
  const { type } = source;
  return runStep(source, context, async (kind, spec, limited) =>
    'resolve' in kind
      ? { type, [type]: await kind.resolve(spec, limited) }
      : pinnedSource(source, await kind.lookUp(spec, limited)),
  );
}

export function fetchPin(pin: SourcePin, context: SourceContext): Promise<Content> {
  return runStep(pin, context, async (kind, spec, limited) =>
    'fetch' in kind ? kind.fetch(spec, limited) : fetchPin(await resolveSource(pin, limited), limited),
  );
}

function runStep<T>(
  source: BundleSource,
  context: SourceContext,
  step: (kind: SourceKind, spec: unknown, context: SourceContext) => Promise<T>,
): Promise<T> {
  return withTimeLimit(source, context, async (limited) => {
    const { kind, spec } = await kindOf(source, context);
    return step(kind, spec, limited);
  });
}

/** Gives `step` a signal that also fires at the time limit. */
export function withTimeLimit<T>(
  source: BundleSource,
  context: SourceContext,
  step: (context: SourceContext) => Promise<T>,
): Promise<T> {
  const timedOut = (): Error => new Error(timeoutMessage(source, context.limits));
  return withChildSignal(context.signal, async (deadline) => {
    const { signal } = deadline;
    const timer = setTimeout(() => deadline.abort(timedOut()), context.limits.timeoutMs);
    try {
      return await step({ ...context, signal });
    } catch (error) {
      if (!signal.aborted) throw error;
      // After an abort, the source's own error only says that its connection or process went away.
      throw (signal.reason as Error | undefined)?.name === 'TimeoutError' ? timedOut() : signal.reason;
    } finally {
      clearTimeout(timer);
    }
  });
}

function timeoutMessage(source: BundleSource, limits: TaskLimits): string {
  // An image's reference need not name the server that is asked, which may be Docker Hub or a mirror.
  const server = source.image || source.catalog ? 'its registry' : (originOf(source) ?? 'the API server');
  return `the ${source.type} source timed out: check that ${server} answers. If it is only slow, ${limitMessage(limits, 'timeoutMs')}`;
}
