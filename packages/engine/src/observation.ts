import type { KubeObject } from '@rukpak/kube';

import { diagnose, outcomeOf, type Ailment } from './health.js';
import { ownedFields } from './managed-fields.js';
import { HASH_ANNOTATION, annotationOf, shortDigest, type Labelling } from './marks.js';

/** All that is kept in memory of a live object. */
export interface Observation {
  resourceVersion?: string;
  owner?: string;
  hash?: string;
  /** Changes when the object is replaced, applied anew, or edited in a field that we declared. */
  fingerprint: string;
  ailment?: Ailment;
  outcome?: 'succeeded' | 'failed';
}

export function observe(object: KubeObject, labelling: Labelling): Observation {
  const { uid, resourceVersion, labels, deletionTimestamp } = object.metadata;
  const owner = labels?.[labelling.ownerLabel];
  const hash = annotationOf(object, HASH_ANNOTATION);
  return {
    resourceVersion,
    owner,
    hash,
    fingerprint: shortDigest([uid, owner, hash, deletionTimestamp, ownedFields(object)]),
    ailment: diagnose(object),
    outcome: outcomeOf(object),
  };
}

export function differsMaterially(a: Observation, b: Observation): boolean {
  return a.fingerprint !== b.fingerprint || a.outcome !== b.outcome || a.ailment?.detail !== b.ailment?.detail;
}
