import { HELM_PROVISIONER } from '@rukpak/api';
import { helmFormat } from '@rukpak/format-helm';
import { runProvisioner } from '@rukpak/provisioner';

import manifest from '../package.json' with { type: 'json' };

await runProvisioner({ id: HELM_PROVISIONER, format: helmFormat, version: manifest.version });
