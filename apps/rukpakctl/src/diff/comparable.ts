import { HASH_ANNOTATION } from '@rukpak/engine';
import { isKind, isRecord, SECRET, toYaml, type KubeObject } from '@rukpak/kube';

// Both repeat the manifest, and so would give a Secret away.
const HIDDEN_ANNOTATIONS = [HASH_ANNOTATION, 'kubectl.kubernetes.io/last-applied-configuration'];

/** The two sides as YAML, equal unless something that matters differs. */
export function comparable({ before, after }: { before?: KubeObject; after?: KubeObject }): {
  before?: string;
  after?: string;
} {
  return {
    before: before && toYaml(masked(withoutBookkeeping(before), after, 'before')),
    after: after && toYaml(masked(withoutBookkeeping(after), before, 'after')),
  };
}

function withoutBookkeeping({ apiVersion, kind, metadata, status, ...body }: KubeObject): KubeObject {
  const { uid, resourceVersion, generation, creationTimestamp, managedFields, annotations, ...rest } = metadata;
  const shown = Object.entries(annotations ?? {}).filter(([name]) => !HIDDEN_ANNOTATIONS.includes(name));
  return {
    apiVersion,
    kind,
    metadata: { ...rest, annotations: shown.length > 0 ? Object.fromEntries(shown) : undefined },
    ...body,
  };
}

/** As in `kubectl diff`, a value that changes is told from one that stays. */
function masked(object: KubeObject, other: KubeObject | undefined, side: string): KubeObject {
  if (!isKind(object, SECRET) || !isRecord(object.data)) return object;
  const others = isRecord(other?.data) ? other.data : {};
  const entries = Object.entries(object.data).map(([key, value]) => {
    const changes = Object.hasOwn(others, key) && others[key] !== value;
    return [key, changes ? `*** (${side})` : '***'];
  });
  return { ...object, data: Object.fromEntries(entries) };
}
