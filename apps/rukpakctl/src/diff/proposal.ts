import { BUNDLE_DEPLOYMENT, type BundleDeployment } from '@rukpak/api';
import type { Files } from '@rukpak/core';
import type { KubeClient } from '@rukpak/kube';
import { PROVISIONER_IDS, type ProvisionerName } from '@rukpak/local-cluster';

import { findDeployment, proposedSpec } from '../deployments.js';
import { installerClass } from '../detect-format.js';
import { openInstallation } from '../inspect/installation.js';
import { formatOf } from '../rendering/render-bundle.js';
import { readSettings, type SettingOptions } from '../settings.js';
import { uploadTemplate } from '../upload.js';
import { candidateOf, type Candidate } from './candidate.js';
import { changesOf, type Change } from './changes.js';

export interface ProposalOptions extends SettingOptions {
  format?: ProvisionerName;
  helmBinary?: string;
  systemNamespace: string;
}

/** What `rukpakctl run` would do with these files and flags. It writes nothing. */
export async function propose(
  client: KubeClient,
  name: string,
  files: Files,
  options: ProposalOptions,
): Promise<{ candidate: Candidate; changes: Change[] }> {
  const format = options.format ?? formatOf(files);
  const existing = await findDeployment(client, name);
  const provisionerClassName = installerClass(PROVISIONER_IDS[format], existing);
  const spec = proposedSpec(existing, {
    provisionerClassName,
    ...(await readSettings(options, provisionerClassName, existing?.spec)),
    template: uploadTemplate(name, PROVISIONER_IDS[format], files),
  });
  const deployment: BundleDeployment = { ...BUNDLE_DEPLOYMENT, metadata: { name }, ...existing, spec };

  const installation = await openInstallation(client, deployment, options.systemNamespace);
  const candidate = await candidateOf(installation, { files, format, helmBinary: options.helmBinary });
  return { candidate, changes: await changesOf(installation, candidate) };
}
