import * as z from 'zod';

// The parts of a ClusterServiceVersion that conversion reads. Every object is loose: other fields pass through.

const list = <Item extends z.ZodType>(item: Item): z.ZodOptional<z.ZodNullable<z.ZodArray<Item>>> =>
  z.array(item).nullish();
const text = z.string().nullish();
const strings = list(z.string());
const stringMap = z.record(z.string(), z.string().nullable()).nullish();
const port = z.int().min(0).max(65_535).nullish();
const anyObject = z.looseObject({});

const container = z.looseObject({
  env: list(z.looseObject({ name: text })),
  envFrom: list(anyObject),
  volumeMounts: list(z.looseObject({ name: text, mountPath: text })),
});

const podSpec = z.looseObject({
  serviceAccountName: text,
  containers: z.array(container),
  initContainers: list(container),
  volumes: list(z.looseObject({ name: text })),
  tolerations: list(anyObject),
  affinity: anyObject.nullish(),
});

const deployment = z.looseObject({
  name: z.string(),
  label: stringMap,
  spec: z.looseObject({
    selector: z.looseObject({ matchLabels: stringMap }).nullish(),
    template: z.looseObject({
      metadata: z.looseObject({ labels: stringMap, annotations: stringMap }).nullish(),
      spec: podSpec,
    }),
  }),
});

const permission = z.looseObject({
  serviceAccountName: text,
  rules: list(
    z.looseObject({
      verbs: strings,
      apiGroups: strings,
      resources: strings,
      resourceNames: strings,
      nonResourceURLs: strings,
    }),
  ),
});

const webhook = z.looseObject({
  type: z.string(),
  generateName: text,
  deploymentName: text,
  containerPort: port,
  targetPort: z.union([port, z.string()]).optional(),
  webhookPath: text,
  rules: list(z.looseObject({ apiGroups: strings, resources: strings })),
  namespaceSelector: z.looseObject({ matchExpressions: list(anyObject) }).nullish(),
  conversionCRDs: strings,
});

const apiService = z.looseObject({ group: z.string(), version: z.string(), deploymentName: text, containerPort: port });

export const csvSchema = z.looseObject({
  metadata: z.looseObject({ name: z.string(), annotations: stringMap }),
  spec: z.looseObject({
    installModes: list(z.looseObject({ type: z.string(), supported: z.boolean().nullish() })),
    install: z.looseObject({
      spec: z
        .looseObject({
          deployments: list(deployment),
          permissions: list(permission),
          clusterPermissions: list(permission),
        })
        .nullish(),
    }),
    webhookdefinitions: list(webhook),
    apiservicedefinitions: z.looseObject({ owned: list(apiService) }).nullish(),
    customresourcedefinitions: z.looseObject({ owned: list(z.looseObject({ name: z.string() })) }).nullish(),
  }),
});

export type Container = z.infer<typeof container>;
export type PodSpec = z.infer<typeof podSpec>;
export type DeploymentDefinition = z.infer<typeof deployment>;
export type Permission = z.infer<typeof permission>;
export type WebhookDefinition = z.infer<typeof webhook>;
export type ApiServiceDefinition = z.infer<typeof apiService>;

/** A ClusterServiceVersion without its nesting and its nulls. */
export interface Operator {
  name: string;
  version?: string;
  annotations: Record<string, string>;
  /** The supported ones. */
  installModes: string[];
  deployments: DeploymentDefinition[];
  permissions: Permission[];
  clusterPermissions: Permission[];
  webhooks: WebhookDefinition[];
  apiServices: ApiServiceDefinition[];
  ownedCrds: string[];
}

export function operatorOf({ metadata, spec }: z.infer<typeof csvSchema>): Operator {
  return {
    name: metadata.name,
    version: typeof spec.version === 'string' ? spec.version : undefined,
    annotations: withoutNulls(metadata.annotations),
    installModes: (spec.installModes ?? []).filter(({ supported }) => supported).map(({ type }) => type),
    deployments: spec.install.spec?.deployments ?? [],
    permissions: spec.install.spec?.permissions ?? [],
    clusterPermissions: spec.install.spec?.clusterPermissions ?? [],
    webhooks: spec.webhookdefinitions ?? [],
    apiServices: spec.apiservicedefinitions?.owned ?? [],
    ownedCrds: (spec.customresourcedefinitions?.owned ?? []).map(({ name }) => name),
  };
}

/** A label or annotation without a value is the empty string, as it is to Go. */
export function withoutNulls(map: z.infer<typeof stringMap>): Record<string, string> {
  return Object.fromEntries(Object.entries(map ?? {}).map(([key, value]) => [key, value ?? '']));
}
