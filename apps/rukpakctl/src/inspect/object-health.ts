import { deletesItself, diagnose, forEachObject, getAtAnyVersion, inPhases, type Ailment } from '@rukpak/engine';
import { messageOf, refOf, type KubeClient, type KubeObject, type ObjectRef } from '@rukpak/kube';

export interface ObjectHealth extends ObjectRef {
  health: Ailment['state'] | 'Healthy' | 'Unknown';
  detail?: string;
}

/** In the order of a rollout. An object that cannot be read is Unknown, and hides none of the others. */
export async function healthOf(client: KubeClient, manifests: readonly KubeObject[]): Promise<ObjectHealth[]> {
  const report = inPhases(manifests)
    .flat()
    .map((manifest) => ({ manifest, ref: refOf(manifest), verdict: { health: 'Unknown' } as Verdict }));
  await forEachObject(
    report,
    ({ ref }) => ref,
    async (item) => {
      item.verdict = await getAtAnyVersion(client, item.ref).then(
        (live) => verdictOn(item.manifest, live),
        (error: unknown) => ({ health: 'Unknown', detail: messageOf(error) }),
      );
    },
  );
  return report.map(({ ref, verdict }) => ({ ...ref, ...verdict }));
}

type Verdict = Pick<ObjectHealth, 'health' | 'detail'>;

function verdictOn(manifest: KubeObject, live: KubeObject | undefined): Verdict {
  if (!live) {
    const expires = deletesItself(manifest);
    return expires ? { health: 'Healthy', detail: 'finished and expired' } : { health: 'NotFound' };
  }
  const ailment = diagnose(live);
  return ailment ? { health: ailment.state, detail: ailment.detail } : { health: 'Healthy' };
}
