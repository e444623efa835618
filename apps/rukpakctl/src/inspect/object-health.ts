import { getAtAnyVersion, inPhases, type FailedJobs, type HealthProblem, type Target } from '@rukpak/engine';
import { investigate, mapObjects, problemOfAbsent } from '@rukpak/engine/internal';
import { messageOf, refOf, type KubeObject, type ObjectRef } from '@rukpak/kube';

interface Health {
  health: HealthProblem['state'] | 'Healthy' | 'Unknown';
  detail?: string;
}

export type ObjectHealth = ObjectRef & Health;

/** In the order of a rollout. An object that cannot be read is Unknown, and hides none of the others. */
export async function healthOf(
  target: Target,
  manifests: readonly KubeObject[],
  failedJobs: FailedJobs = {},
): Promise<ObjectHealth[]> {
  const healthOfObject = async (manifest: KubeObject): Promise<Health> => {
    const live = await getAtAnyVersion(target.client, refOf(manifest));
    const problem = live
      ? await investigate(target, refOf(live), target.tracker.remember(live))
      : problemOfAbsent(manifest, failedJobs);
    if (!problem) return live ? { health: 'Healthy' } : { health: 'Healthy', detail: 'finished and expired' };
    return problem.state === 'NotFound' ? { health: problem.state } : { health: problem.state, detail: problem.detail };
  };
  const { results } = await mapObjects(inPhases(manifests).flat(), refOf, async (manifest) => {
    const health = await healthOfObject(manifest).catch((error: unknown): Health => ({
      health: 'Unknown',
      detail: messageOf(error),
    }));
    return { ...refOf(manifest), ...health };
  });
  return results;
}
