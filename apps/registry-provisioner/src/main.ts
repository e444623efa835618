import { REGISTRY_PROVISIONER } from '@rukpak/api';
import { registryFormat } from '@rukpak/format-registry';
import { runProvisioner } from '@rukpak/provisioner';

import manifest from '../package.json' with { type: 'json' };

await runProvisioner({ id: REGISTRY_PROVISIONER, format: registryFormat, version: manifest.version });
