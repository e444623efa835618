import * as z from 'zod';

import { isDnsLabel } from './dns-names.js';
import { refusal, schemaProblems } from './problems.js';

function closed<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape).join(', ');
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `unknown key ${issue.keys.map((key) => `"${key}"`).join(', ')} (known keys: ${known})`
        : undefined,
  });
}

const text = z.string().optional();
const stringMap = z.record(z.string(), z.string());
const quantities = z.record(z.string(), z.union([z.string(), z.number()], 'expected a quantity')).optional();
// The API server checks what is nested deeper, and knows its own version's fields.
const nested = z.looseObject({}).optional();

const deploymentConfigSchema = closed({
  env: z.array(closed({ name: z.string(), value: text, valueFrom: nested })).nullish(),
  envFrom: z.array(closed({ prefix: text, configMapRef: nested, secretRef: nested })).nullish(),
  volumes: z.array(z.looseObject({ name: z.string() })).nullish(),
  volumeMounts: z
    .array(
      closed({
        name: z.string(),
        mountPath: z.string(),
        readOnly: z.boolean().optional(),
        recursiveReadOnly: text,
        subPath: text,
        subPathExpr: text,
        mountPropagation: text,
      }),
    )
    .nullish(),
  tolerations: z
    .array(closed({ key: text, operator: text, value: text, effect: text, tolerationSeconds: z.int().optional() }))
    .nullish(),
  resources: closed({ limits: quantities, requests: quantities, claims: z.array(nested).optional() }).nullish(),
  nodeSelector: stringMap.nullish(),
  affinity: closed({ nodeAffinity: nested, podAffinity: nested, podAntiAffinity: nested }).nullish(),
  annotations: stringMap.nullish(),
});

const configSchema = closed({
  watchNamespace: z
    .string()
    .refine((value) => splitNamespaces(value).every(isDnsLabel), 'expected namespace names, separated by commas')
    .nullish(),
  deploymentConfig: deploymentConfigSchema.nullish(),
  certificateProvider: z.enum(['builtin', 'cert-manager', 'openshift', 'none']).nullish(),
});

export type DeploymentConfig = z.infer<typeof deploymentConfigSchema>;
export type ProviderName = NonNullable<z.infer<typeof configSchema>['certificateProvider']>;

export interface RegistryConfig {
  /** Sorted and distinct. Empty leaves the install mode to the bundle. */
  watchNamespaces: string[];
  deploymentConfig: DeploymentConfig;
  certificateProvider: ProviderName;
}

export function parseConfig(config: unknown): RegistryConfig {
  const { data, error } = configSchema.safeParse(config ?? {});
  if (!data) throw refusal('invalid config', schemaProblems(error, 'config'));
  return {
    watchNamespaces: [...new Set(splitNamespaces(data.watchNamespace ?? ''))].sort(),
    deploymentConfig: data.deploymentConfig ?? {},
    certificateProvider: data.certificateProvider ?? 'builtin',
  };
}

function splitNamespaces(value: string): string[] {
  return value.trim() === '' ? [] : value.split(',').map((name) => name.trim());
}
