import { BUNDLE, ownerLabels, type Bundle, type BundleDeployment, type BundleTemplate } from '@rukpak/api';

import { bundleName, templateHash } from './naming.js';

/** A team's deployment makes no Bundle object. This stands in for one, in the provisioner and for an upload. */
export function teamBundle({ metadata }: BundleDeployment, template: BundleTemplate): Bundle {
  const name = bundleName(metadata.name, templateHash(template));
  const uid = `${metadata.uid}/${name}`;
  return {
    ...BUNDLE,
    metadata: { namespace: metadata.namespace, name, uid, labels: ownerLabels(metadata.name) },
    spec: template.spec,
  };
}
