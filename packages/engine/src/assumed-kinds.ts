import { describeRef, findResource, groupKindOf, type KubeClient, type ObjectRef, type Served } from '@rukpak/kube';

import { waiting, type Waiting } from './waiting.js';

// An operator of an earlier wave may define a kind. Until it has, nobody knows whether that kind has a namespace.

export function hasNeedlessNamespace(served: Served, ref: ObjectRef): boolean {
  return Boolean(ref.namespace) && served.kinds.get(groupKindOf(ref))?.[0]?.namespaced === false;
}

/** A wait, unless the object can be written as it stands. No event tells when a kind is served. */
export async function untilServed({ discovery }: KubeClient, ref: ObjectRef): Promise<Waiting | undefined> {
  const cached = await discovery.served();
  const served = findResource(cached, ref) ? cached : await discovery.refresh();
  const subject = `the API server to serve ${ref.apiVersion} ${ref.kind}, for ${describeRef(ref)}`;
  if (!findResource(served, ref)) return waiting(subject, 3000);
  // The revision loses that namespace when it is next read.
  return hasNeedlessNamespace(served, ref) ? waiting(subject, 100) : undefined;
}
