import { toYaml } from '@rukpak/kube';

import { workload } from '../e2e/object-fixtures.js';

/** A value that is not text is written as YAML. */
export function textsOf(contents: Record<string, unknown>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(contents).map(([path, value]) => [path, typeof value === 'string' ? value : toYaml(value)]),
  );
}

export function builtin(kind: string, fields: object): object {
  return { apiVersion: 'builtin', kind, metadata: { name: kind.toLowerCase() }, ...fields };
}

const { metadata, ...web } = workload('', 'web', { container: { envFrom: [{ configMapRef: { name: 'settings' } }] } });
const target = { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: metadata.name } };

/** Most of what real repositories use. Its `overlays/flux` reads a file outside its directory, as only Flux allows. */
export const SHOP = textsOf({
  'README.md': '# Shop\n',
  'base/kustomization.yml': `# Anchors and YAML 1.1 scalars, which must survive being written anew.
resources: [web.yaml]
commonAnnotations: &shared { team: shop, since: 2024-01-01, note: "a: b\\n" }
generatorOptions: { annotations: *shared, immutable: no }
configMapGenerator:
  - { name: settings, envs: [settings.env], files: [motd.txt, renamed=motd.txt] }
secretGenerator:
  - { name: login, literals: [user=shop] }
`,
  'base/web.yaml': { ...web, metadata: target.metadata },
  'base/settings.env': 'MODE=standard\n',
  'base/motd.txt': '\ufeffHello\r\n',
  'components/slow/Kustomization': {
    apiVersion: 'kustomize.config.k8s.io/v1alpha1',
    kind: 'Component',
    patchesStrategicMerge: [JSON.stringify({ ...target, spec: { minReadySeconds: 1 } })],
  },
  'transformers/kustomization.yaml': { resources: ['annotate.yaml', 'patch.yaml'] },
  'transformers/annotate.yaml': `${toYaml(builtin('AnnotationsTransformer', { fieldSpecs: [{ path: 'metadata/annotations', create: true }] }))}annotations: { audited: yes }\n`,
  'transformers/patch.yaml': builtin('PatchTransformer', { path: 'history.json', target: { kind: 'Deployment' } }),
  'overlays/production/kustomization.yaml': {
    namePrefix: 'live-',
    resources: ['../../base'],
    components: ['../../components/slow'],
    images: [{ name: 'app', newTag: '1.10' }],
    generators: [toYaml(builtin('ConfigMapGenerator', { literals: ['a=b'] }))],
    transformers: ['../../transformers'],
    buildMetadata: ['originAnnotations'],
  },
  'overlays/production/history.json': '[{"op": "add", "path": "/spec/revisionHistoryLimit", "value": 2}]',
  'overlays/flux/kustomization.yaml': { nameSuffix: '-flux', resources: ['../../base/web.yaml'] },
});

/** Each level names the one below twice, through two directories. */
export function fanOut(levels: number): Record<string, string> {
  const files: Record<string, unknown> = {
    'kustomization.yaml': { resources: [`${levels}`] },
    '0/kustomization.yaml': { configMapGenerator: [{ name: 'leaf' }] },
  };
  for (let level = 1; level <= levels; level++) {
    files[`${level}/kustomization.yaml`] = { resources: [`../${level}a`, `../${level}b`] };
    for (const side of ['a', 'b']) {
      files[`${level}${side}/kustomization.yaml`] = { namePrefix: side, resources: [`../${level - 1}`] };
    }
  }
  return textsOf(files);
}

/** A resource of a few hundred bytes whose aliases expand to a billion values. */
export function aliasBomb(): Record<string, string> {
  const levels = Array.from(
    { length: 9 },
    (_, level) => `l${level + 1}: &l${level + 1} [${Array(10).fill(`*l${level}`).join(', ')}]`,
  );
  const bomb = ['apiVersion: v1', 'kind: ConfigMap', 'metadata: { name: bomb }', 'l0: &l0 x', ...levels].join('\n');
  return { 'kustomization.yaml': 'resources: [bomb.yaml]', 'bomb.yaml': bomb };
}
