import { REGISTRY_PROVISIONER } from '@rukpak/api';
import { loadCatalogs } from '@rukpak/catalog';
import { registryFormat } from '@rukpak/format-registry';
import { runProvisioner } from '@rukpak/provisioner';

import manifest from '../package.json' with { type: 'json' };

await runProvisioner({
  id: REGISTRY_PROVISIONER,
  format: registryFormat,
  catalogs: loadCatalogs,
  version: manifest.version,
});
