import { PROVISIONER_NAMES } from '@rukpak/local-cluster';
import { parseDocument } from 'yaml';

const RELEASE_TAG = new RegExp(
  `^(${PROVISIONER_NAMES.join('|')})-provisioner@(\\d+\\.\\d+\\.\\d+(?:-[0-9A-Za-z.-]+)?)$`,
);

export interface Release {
  app: string;
  version: string;
  /** From the repository root. */
  kustomization: string;
}

export function parseReleaseTag(tag: string): Release {
  const [, name, version] = RELEASE_TAG.exec(tag) ?? [];
  if (!name || !version) throw new Error(`"${tag}" is not a release tag such as helm-provisioner@1.2.0`);
  return { app: `${name}-provisioner`, version, kustomization: `deploy/provisioners/${name}/kustomization.yaml` };
}

/** The kustomization's text with its image pointing at the release. `kustomize edit` would reformat the file. */
export function withReleasedImage(kustomization: string, { app, version }: Release, repository: string): string {
  if (!/^[a-z0-9][\w.:/-]*\w$/.test(repository)) {
    throw new Error(`"${repository}" is not an image repository such as registry.example.com/team`);
  }
  const document = parseDocument(kustomization);
  document.setIn(['images', 0, 'newName'], `${repository}/${app}`);
  document.setIn(['images', 0, 'newTag'], version);
  return document.toString();
}
