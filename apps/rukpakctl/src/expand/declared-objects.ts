import { kindDefinedBy } from '@rukpak/engine';
import { CONFIG_MAP, CRD, SECRET, groupKindOf, isKind, keyOf, type Kind, type KubeObject } from '@rukpak/kube';

/** What one deployment of a tree declares and another may need: Secrets, ConfigMaps and CRDs. */
export class DeclaredObjects {
  readonly #objects = new Map<string, KubeObject>();
  readonly #missed = new Set<string>();

  /** `namespace` is for those that name none. */
  add(objects: readonly KubeObject[], namespace: string): void {
    for (const object of objects) {
      const { apiVersion, kind, metadata } = object;
      if (isKind(object, CRD)) this.#objects.set(kindDefinedBy(object), object);
      else if (isKind(object, SECRET) || isKind(object, CONFIG_MAP))
        this.#objects.set(
          keyOf({ apiVersion, kind, name: metadata.name, namespace: metadata.namespace || namespace }),
          object,
        );
    }
  }

  find(kind: Kind, namespace: string, name: string): KubeObject | undefined {
    return this.#lookUp(keyOf({ ...kind, namespace, name }));
  }

  defines(kind: Kind): boolean {
    return this.#lookUp(groupKindOf(kind)) !== undefined;
  }

  /** Whether something was asked for before it was added, since this was last called. */
  cameTooLate(): boolean {
    const late = [...this.#missed].some((key) => this.#objects.has(key));
    this.#missed.clear();
    return late;
  }

  #lookUp(key: string): KubeObject | undefined {
    if (!this.#objects.has(key)) this.#missed.add(key);
    return this.#objects.get(key);
  }
}
