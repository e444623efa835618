import { KUSTOMIZE_PROVISIONER } from '@rukpak/api';
import { kustomizeFormat } from '@rukpak/format-kustomize';
import { runProvisioner } from '@rukpak/provisioner';

import manifest from '../package.json' with { type: 'json' };

await runProvisioner({ id: KUSTOMIZE_PROVISIONER, format: kustomizeFormat, version: manifest.version });
