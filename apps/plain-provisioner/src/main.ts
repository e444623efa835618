import { PLAIN_PROVISIONER } from '@rukpak/api';
import { plainFormat } from '@rukpak/format-plain';
import { runProvisioner } from '@rukpak/provisioner';

import manifest from '../package.json' with { type: 'json' };

await runProvisioner({ id: PLAIN_PROVISIONER, format: plainFormat, version: manifest.version });
