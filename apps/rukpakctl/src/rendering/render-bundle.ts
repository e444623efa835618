import { SYSTEM_NAMESPACE } from '@rukpak/api';
import { DEFAULT_LIMITS, enforceLimit, InvalidInput } from '@rukpak/core';
import type { Files, Format, FormatContext, References, Rendering } from '@rukpak/core';
import { helmFormat } from '@rukpak/format-helm';
import { plainFormat } from '@rukpak/format-plain';
import { registryFormat } from '@rukpak/format-registry';
import type { KubeClient, KubeObject } from '@rukpak/kube';
import { ensureClusterTools, PROVISIONER_IDS, PROVISIONER_NAMES, type ProvisionerName } from '@rukpak/local-cluster';

import { detectProvisioner } from '../detect-format.js';

const FORMATS: Record<ProvisionerName, Format> = { plain: plainFormat, registry: registryFormat, helm: helmFormat };

/** What a BundleDeployment would say, and what stands in for its provisioner. */
export interface RenderSettings {
  format: ProvisionerName;
  /** The provisioner that installs it, where that is not the one that unpacks it. */
  installer?: ProvisionerName;
  name: string;
  installNamespace?: string;
  config?: Record<string, unknown>;
  /** Default: the pinned Helm of the toolchain, installed on first use. */
  helmBinary?: string;
  /** Without these two the render is offline. */
  cluster?: KubeClient;
  references?: References;
  adopt?: boolean;
}

/** Files of no known layout count as plain, whose error says what was found and what to do. */
export function formatOf(files: Files): ProvisionerName {
  return provisionerNamed(detectProvisioner(files)) ?? 'plain';
}

/** Undefined for another author's. */
export function provisionerNamed(id: string | undefined): ProvisionerName | undefined {
  return PROVISIONER_NAMES.find((name) => PROVISIONER_IDS[name] === id);
}

/** Unpacks and renders a bundle with the provisioners' own code. */
export async function renderBundle(files: Files, settings: RenderSettings): Promise<Rendering> {
  const { name, installNamespace, cluster, references = OFFLINE, adopt = false } = settings;
  const installer = settings.installer ?? settings.format;
  const helm = settings.format === 'helm' ? (settings.helmBinary ?? (await ensureClusterTools()).helm) : undefined;
  const context = formatContext(helm);

  const content = await FORMATS[settings.format].unpack(files, context);
  const config = await resolveConfig(installer, settings.config, references);
  const bundleClass = PROVISIONER_IDS[settings.format];
  const systemNamespace = references.namespace;
  const rendering = await FORMATS[installer].render(
    { name, content, bundleClass, config, installNamespace, systemNamespace, adopt, cluster },
    context,
  );
  enforceLimit(DEFAULT_LIMITS, 'objects', allObjects(rendering).length);
  return rendering;
}

export async function resolveConfig(
  installer: ProvisionerName,
  config: RenderSettings['config'],
  references: References,
): Promise<unknown> {
  const format = FORMATS[installer];
  return format.resolveConfig ? format.resolveConfig(config, references) : config;
}

/** The objects with what the format keeps outside revisions, such as certificates, filled in from `state`. */
export async function supplemented(
  installer: ProvisionerName,
  objects: KubeObject[],
  memo: unknown,
  state: unknown,
): Promise<KubeObject[]> {
  const supplement = await FORMATS[installer].supplement?.({ objects, memo, state, now: new Date() }, formatContext());
  return supplement?.objects ?? objects;
}

function formatContext(helm?: string): FormatContext {
  return {
    limits: DEFAULT_LIMITS,
    flags: { 'helm-binary': helm },
    signal: AbortSignal.timeout(DEFAULT_LIMITS.timeoutMs),
  };
}

export function allObjects({ sharedCrds = [], objects, hooks = [] }: Rendering): KubeObject[] {
  return [...sharedCrds, ...objects, ...hooks];
}

async function needsCluster(name: string): Promise<never> {
  throw new InvalidInput(
    `the config refers to "${name}" in the cluster, which is not read here: give the values inline`,
  );
}

const OFFLINE: References = {
  namespace: SYSTEM_NAMESPACE,
  secret: needsCluster,
  configMap: needsCluster,
  wakeOnSecret: needsCluster,
};
