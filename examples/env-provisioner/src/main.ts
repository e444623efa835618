import { runProvisioner } from '@rukpak/provisioner';

import { envFormat } from './format.js';

await runProvisioner({ id: 'example-env', format: envFormat });
