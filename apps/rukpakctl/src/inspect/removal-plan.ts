import { forEachObject, getAtAnyVersion, holderOf, inPhases, reasonToKeep, summarize } from '@rukpak/engine';
import type { Kept, Removable, RetentionPolicy, Scope } from '@rukpak/engine';
import { KubeClient, keyOf, refOf, type Kind, type KubeObject, type ListOptions, type ObjectRef } from '@rukpak/kube';

export interface RemovalPlan {
  deleted: KubeObject[];
  kept: Kept[];
}

/** The cluster as it will be once some objects are gone. A Namespace that holds only those is empty by its turn. */
class Foresight extends KubeClient {
  readonly gone = new Set<string>();

  override async get<T = KubeObject>(ref: ObjectRef, options?: { metadataOnly?: boolean }): Promise<T | undefined> {
    return this.gone.has(keyOf(ref)) ? undefined : super.get<T>(ref, options);
  }

  override async *pages<T = KubeObject>(
    kind: Kind,
    options?: ListOptions,
  ): AsyncGenerator<{ items: T[]; resourceVersion: string }> {
    for await (const page of super.pages<T>(kind, options)) {
      yield { ...page, items: page.items.filter((item) => !this.gone.has(keyOf(refOf(item as KubeObject)))) };
    }
  }
}

/** What the engine's `removeObjects` would do now, in its order. */
export async function planRemoval(
  scope: Scope,
  refs: readonly Removable[],
  policy: RetentionPolicy,
): Promise<RemovalPlan> {
  const future = new Foresight(scope.client.transport, scope.client.discovery, scope.client.impersonating);
  const plan: RemovalPlan = { deleted: [], kept: [] };
  for (const phase of inPhases(refs).reverse()) {
    const fates = new Map<Removable, { live: KubeObject; reason?: string }>();
    const errors = await forEachObject(
      phase,
      (ref) => ref,
      async (ref) => {
        const live = await getAtAnyVersion(scope.client, ref);
        const holder = live && (await holderOf(scope, live, true));
        if (!live || !(holder === 'us' || (holder === 'nobody' && ref.unlabelled))) return;
        fates.set(ref, {
          live,
          reason: live.metadata.deletionTimestamp ? undefined : await reasonToKeep(future, live, policy),
        });
      },
    );
    if (errors.length > 0) throw new Error(summarize(errors.map(({ message }) => message)));
    for (const ref of phase) {
      const fate = fates.get(ref);
      if (fate?.reason) plan.kept.push({ ref, reason: fate.reason });
      else if (fate) {
        plan.deleted.push(fate.live);
        future.gone.add(keyOf(ref));
      }
    }
  }
  return plan;
}
