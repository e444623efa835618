import { Command } from 'commander';

import manifest from '../package.json' with { type: 'json' };
import { registerContent } from './commands/content.js';
import { registerDev } from './commands/dev.js';
import { registerRender } from './commands/render.js';
import { registerRun } from './commands/run.js';

export function createProgram(): Command {
  const program = new Command('rukpakctl')
    .description('Install plain manifests, OLM bundles and Helm charts on Kubernetes.')
    .version(manifest.version)
    .option('--kubeconfig <file>', 'the kubeconfig to use (default: $KUBECONFIG, then ~/.kube/config)')
    .option('--context <name>', "the kubeconfig's context to use")
    .configureHelp({ showGlobalOptions: true });

  registerDev(program);
  registerRender(program);
  registerRun(program);
  registerContent(program);
  return program;
}
