import { outputOf, shippedPath } from '@rukpak/local-cluster';
import { ESLint } from 'eslint';
import { beforeAll, expect, test } from 'vitest';

const cwd = shippedPath();
const eslint = new ESLint({ cwd });

// Without a cached project graph the rule prints a warning and checks nothing.
beforeAll(() => outputOf('npm', ['run', 'prelint'], { cwd }));

test.each([
  { project: 'apps/helm-provisioner', imports: '@rukpak/format-helm', allowed: true },
  { project: 'apps/helm-provisioner', imports: '@rukpak/format-plain', allowed: false },
  { project: 'apps/kustomize-provisioner', imports: '@rukpak/format-kustomize', allowed: true },
  { project: 'apps/kustomize-provisioner', imports: '@rukpak/format-helm', allowed: false },
  { project: 'packages/format-kustomize', imports: '@rukpak/provisioner', allowed: false },
  { project: 'apps/plain-provisioner', imports: '../../../packages/format-helm/src/index.js', allowed: false },
  { project: 'packages/format-plain', imports: '@rukpak/core', allowed: true },
  { project: 'packages/format-plain', imports: '@rukpak/provisioner', allowed: false },
  { project: 'packages/engine', imports: '@rukpak/api', allowed: false },
  { project: 'packages/kube', imports: '@kubernetes/client-node', allowed: true },
  { project: 'packages/core', imports: '@kubernetes/client-node', allowed: false },
])('$project may import $imports: $allowed', async ({ project, imports, allowed }) => {
  const [{ messages }] = await eslint.lintText(`import '${imports}';\n`, { filePath: `${project}/src/probe.test.ts` });
  expect(messages.map(({ ruleId }) => ruleId)).toEqual(allowed ? [] : ['@nx/enforce-module-boundaries']);
});
