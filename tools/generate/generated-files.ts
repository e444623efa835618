import { customResourceDefinitions } from '@rukpak/api';
import { stringify } from 'yaml';

import { apiReference } from './api-reference.js';

/** Everything that comes from the schema, by path from the repository root. */
export function generatedFiles(): Map<string, string> {
  const files = new Map([['docs/api.md', apiReference()]]);
  for (const crd of customResourceDefinitions()) {
    const yaml = stringify(crd, { version: '1.1', aliasDuplicateObjects: false, lineWidth: 120 });
    files.set(
      `deploy/base/crds/${crd.metadata.name}.yaml`,
      `# Generated from packages/api by \`npm run generate\`.\n${yaml}`,
    );
  }
  return files;
}
