import {
  CRD,
  Failure,
  NoSuchKindError,
  describeRef,
  fieldAt,
  findResource,
  groupKindOf,
  groupOf,
  isKind,
  recordsAt,
  refOf,
  requireResource,
  type Kind,
  type KubeClient,
  type KubeObject,
  type Served,
} from '@rukpak/kube';

const DOTTED_BUILT_IN_GROUPS =
  /^(rbac\.authorization|networking|apiextensions|admissionregistration|apiregistration|storage|scheduling|node|coordination|discovery|flowcontrol\.apiserver)\.k8s\.io$/;

/** A CRD's group must hold a dot, so the groups without one are all built in. */
export function isBuiltIn({ apiVersion }: Kind): boolean {
  const group = groupOf(apiVersion);
  return !group.includes('.') || DOTTED_BUILT_IN_GROUPS.test(group);
}

/** As `groupKindOf` writes it. */
export function kindDefinedBy(crd: KubeObject): string {
  return `${String(fieldAt(crd, 'spec', 'names', 'kind'))}.${String(fieldAt(crd, 'spec', 'group'))}`;
}

/**
 * Tells which objects are namespaced. Each kind must be served already, or be defined by a CRD among the objects.
 * Only one that `mayBeUnserved` need not be, and is then taken to be namespaced.
 */
export async function resolveScopes(
  client: KubeClient,
  objects: KubeObject[],
  originOf: (object: KubeObject) => string | undefined,
  mayBeUnserved: (object: KubeObject) => boolean = () => false,
): Promise<(object: KubeObject) => boolean> {
  const definitions = new Map<string, KubeObject>();
  for (const crd of objects.filter((object) => isKind(object, CRD))) {
    definitions.set(kindDefinedBy(crd), crd);
  }
  const definedHere = (object: KubeObject): boolean =>
    recordsAt(definitions.get(groupKindOf(object)), 'spec', 'versions').some(
      ({ name, served }) => served !== false && object.apiVersion.endsWith(`/${String(name)}`),
    );
  const unknownTo = (served: Served): KubeObject[] =>
    objects.filter((object) => !findResource(served, object) && !definedHere(object));

  // Custom kinds come and go, so the cached answer is trusted for the built-in ones only.
  const cached = await client.discovery.served();
  const trusted = objects.every((object) => definedHere(object) || (findResource(cached, object) && isBuiltIn(object)));
  const served = trusted ? cached : await client.discovery.refresh();

  const missing = new Map<string, string>();
  const isAssumed = (object: KubeObject): boolean => mayBeUnserved(object) && !served.kinds.has(groupKindOf(object));
  for (const object of unknownTo(served).filter((unknown) => !isAssumed(unknown))) {
    try {
      requireResource(served, object);
    } catch (error) {
      if (!(error instanceof NoSuchKindError)) throw error;
      const subject = [originOf(object), describeRef(refOf(object))].filter(Boolean).join(': ');
      if (!missing.has(error.message)) missing.set(error.message, `${subject}: ${error.message}`);
    }
  }
  if (missing.size > 0) {
    const remedy = 'Install the CRD that defines each kind, or use a version that is served';
    throw new Failure('Blocked', `required resource not found: ${[...missing.values()].join('\n')}\n${remedy}`);
  }
  return (object) =>
    definedHere(object)
      ? fieldAt(definitions.get(groupKindOf(object)), 'spec', 'scope') === 'Namespaced'
      : isAssumed(object) || requireResource(served, object).namespaced;
}
