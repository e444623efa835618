import type { BundleDeployment } from '@rukpak/api';
import { digestFiles, type Files, type References } from '@rukpak/core';
import { isLifecycleHook, prepare } from '@rukpak/engine';
import { CONFIG_MAP, SECRET, type ConfigMap, type KubeClient, type KubeObject, type Secret } from '@rukpak/kube';
import type { ProvisionerName } from '@rukpak/local-cluster';
import { digestOf, runningEntry } from '@rukpak/provisioner';

import type { Installation } from '../inspect/installation.js';
import { provisionerNamed, renderBundle, resolveConfig, supplemented } from '../rendering/render-bundle.js';

export interface LocalBundle {
  files: Files;
  format: ProvisionerName;
  helmBinary?: string;
}

/** What the provisioner would make the cluster match. */
export interface Candidate {
  objects: KubeObject[];
  hooks: KubeObject[];
  /** The objects of the revision that runs now. */
  previous: KubeObject[];
  /** These very inputs are installed, so no hook would run. */
  installed: boolean;
  warnings: string[];
}

export async function candidateOf(installation: Installation, bundle: LocalBundle): Promise<Candidate> {
  const { deployment, history, store, scope } = installation;
  const { installNamespace, config, adopt, template } = deployment.spec;
  const installer = installerOf(deployment);
  const references = referencesIn(scope.client, store.namespace);
  const filledIn = (objects: KubeObject[], memo: unknown): Promise<KubeObject[]> =>
    supplemented(installer, objects, memo, history.ledger.supplement);

  const entry = runningEntry(history.ledger);
  const running = await history.revisionOf(entry);
  const previous = running ? await filledIn(running.objects, running.memo) : [];
  const resolved = await resolveConfig(installer, config, references);
  const inputDigest = digestOf(
    digestFiles(bundle.files),
    template.spec.provisionerClassName,
    resolved,
    installNamespace,
  );
  // The provisioner would not render again either, and a chart's random values would differ if it did.
  if (running && entry?.inputDigest === inputDigest) {
    return { objects: previous, hooks: running.hooks, previous, installed: true, warnings: [] };
  }

  const settings = {
    ...bundle,
    installer,
    name: deployment.metadata.name,
    installNamespace,
    config,
    adopt,
    references,
  };
  const rendering = await renderBundle(bundle.files, { ...settings, cluster: scope.client });
  const { objects, hooks, warnings } = await prepare(scope.client, {
    ...rendering,
    hooks: rendering.hooks?.filter(isLifecycleHook),
  });
  return {
    objects: await filledIn(objects, rendering.memo),
    hooks,
    previous,
    installed: false,
    warnings: [...(rendering.warnings ?? []), ...warnings],
  };
}

function installerOf({ metadata, spec }: BundleDeployment): ProvisionerName {
  const installer = provisionerNamed(spec.provisionerClassName);
  if (installer) return installer;
  throw new Error(
    `BundleDeployment "${metadata.name}" belongs to ${spec.provisionerClassName}, whose format rukpakctl cannot render`,
  );
}

function referencesIn(client: KubeClient, namespace: string): References {
  return {
    namespace,
    configMap: (name) => client.get<ConfigMap>({ ...CONFIG_MAP, namespace, name }),
    async secret(name) {
      const secret = await client.get<Secret>({ ...SECRET, namespace, name });
      const entries = Object.entries(secret?.data ?? {}).map(
        ([key, value]) => [key, Buffer.from(value, 'base64')] as const,
      );
      return secret && Object.fromEntries(entries);
    },
    wakeOnSecret: () => Promise.resolve(),
  };
}
