import { Informer, fieldAt, type KubeClient, type KubeObject } from '@rukpak/kube';

const HPA = { apiVersion: 'autoscaling/v2', kind: 'HorizontalPodAutoscaler' };

export function scaleKeyOf({ kind, metadata: { namespace, name } }: KubeObject): string {
  return `${kind}/${namespace}/${name}`;
}

/** The `scaleKeyOf` what this object scales, if it is an HPA or names its target as one does. */
export function scaleTargetOf(object: KubeObject): string | undefined {
  const [kind = 'Deployment', name] = ['kind', 'name'].map((field) => fieldAt(object, 'spec', 'scaleTargetRef', field));
  return typeof name === 'string' ? `${String(kind)}/${object.metadata.namespace}/${name}` : undefined;
}

export async function hasAutoscaler(client: KubeClient, manifest: KubeObject): Promise<boolean> {
  const { namespace } = manifest.metadata;
  if (!namespace) return false;
  return (await client.list(HPA, { namespace })).some((hpa) => scaleTargetOf(hpa) === scaleKeyOf(manifest));
}

/** Tells an owner when an object's replicas become its own again. It starts with the first such object. */
export class AutoscalerWatch {
  readonly #informer: Informer<string>;
  readonly #owners = new Map<string, string>();
  #started?: Promise<void>;

  constructor(
    client: KubeClient,
    wake: (owner: string) => void,
    { namespace, watchTimeoutMs }: { namespace?: string; watchTimeoutMs?: number },
  ) {
    this.#informer = new Informer(client, {
      kind: HPA,
      namespace,
      watchTimeoutMs,
      project: scaleTargetOf,
      onChange: (_key, current, previous = '') => {
        const owner = this.#owners.get(previous);
        if (current === previous || !owner) return;
        this.#owners.delete(previous);
        wake(owner);
      },
    });
  }

  stop(): void {
    this.#informer.stop();
  }

  /** Resolves once the watch runs. */
  async subscribe(owner: string, scaled: KubeObject): Promise<void> {
    this.#owners.set(scaleKeyOf(scaled), owner);
    await (this.#started ??= this.#informer.start());
  }
}
