import type { KubeObject } from '@rukpak/kube';
import { guessScopes } from '@rukpak/revisions';

/** Gives a namespace to the objects that name none. Where the guess is wrong, kubectl drops the field. */
export function withDefaultNamespace(objects: readonly KubeObject[], namespace: string): KubeObject[] {
  const isNamespaced = guessScopes(objects);
  return objects.map((object) =>
    isNamespaced(object) && !object.metadata.namespace
      ? { ...object, metadata: { ...object.metadata, namespace } }
      : object,
  );
}
