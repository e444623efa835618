import { runProvisioner } from '@rukpak/provisioner';

import { kustomizeFormat } from './format.js';

await runProvisioner({ id: 'example-kustomize', format: kustomizeFormat });
