import * as z from 'zod';

import { MAX_DEPLOYMENT_NAME, MAX_MESSAGE_BYTES } from './names.js';
import { cel, dnsLabel, objectName, text } from './schema-parts.js';
import { checkedSourceSchema, sourceSchema } from './source-schema.js';

const generation = (description: string): z.ZodNumber =>
  z.number().min(0).meta({ description, type: 'integer', format: 'int64' });

export const conditionSchema = z
  .object({
    type: text(316, 'What the condition is about.'),
    status: z.enum(['True', 'False', 'Unknown']).describe('Whether it holds.'),
    reason: text(1024, 'Why, as one CamelCase word.'),
    message: text(MAX_MESSAGE_BYTES, 'Why, in words, and what to do.'),
    lastTransitionTime: z.string().meta({ description: 'When the status last changed.', format: 'date-time' }),
    observedGeneration: generation('The metadata.generation that the condition describes.').optional(),
  })
  .describe('One aspect of the current state.');

const commonStatus = {
  conditions: z
    .array(conditionSchema)
    .max(32)
    .meta({
      description: 'The current state, one aspect each.',
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['type'],
    })
    .optional(),
  observedGeneration: generation('The metadata.generation that the provisioner last saw.').optional(),
};

export const bundleSpecSchema = z.object({
  provisionerClassName: dnsLabel(253, 'ID of the provisioner that unpacks the Bundle.'),
  source: checkedSourceSchema.describe('Where the content comes from.'),
});

export const bundleStatusSchema = z.object({
  phase: text(63, 'Pending, Unpacked or Failing.').optional(),
  resolvedSource: sourceSchema.describe('The source, with a tag or branch resolved. Set while Unpacked.').optional(),
  contentURL: text(2048, 'Where the content is served. Set while Unpacked.').optional(),
  pin: z
    .object({
      source: sourceSchema.describe('The resolved source that lost content is fetched from.'),
      digest: text(128, 'Digest of the files. A later fetch must give the same.').optional(),
    })
    .describe('What the first successful unpack gave. It never changes.')
    .optional(),
  ...commonStatus,
});

const stringMap = (description: string): z.ZodRecord<z.ZodString, z.ZodString> =>
  z.record(z.string(), z.string()).describe(description);

export const templateSchema = z.object({
  metadata: z
    .object({
      name: objectName("Only changes the Bundle's hash.").optional(),
      namespace: objectName("Only changes the Bundle's hash.").optional(),
      labels: stringMap('Labels of the Bundle.').optional(),
      annotations: stringMap('Annotations of the Bundle.').optional(),
      finalizers: z.array(objectName('A finalizer.')).max(64).describe("Only changes the Bundle's hash.").optional(),
    })
    .describe('Metadata of the generated Bundle.')
    .optional(),
  spec: bundleSpecSchema.describe('Spec of the generated Bundle.'),
});

const ignoreRule = z
  .object({
    group: objectName('API group, "" for the core group. Default: any.').optional(),
    kind: text(63, 'Kind. Default: any.').optional(),
    name: objectName('Name. Default: any.').optional(),
    namespace: text(63, 'Namespace. Default: any.').optional(),
    jsonPointers: z
      .array(z.string().max(1024).regex(/^\//).describe('A JSON pointer, such as /spec/replicas.'))
      .max(64)
      .describe('The fields to leave alone.'),
  })
  .describe('Some fields of some objects.');

const patch = z
  .object({
    target: z
      .object({
        group: objectName('API group, "" for the core group. Default: any.').optional(),
        version: text(63, 'API version, such as v1. Default: any.').optional(),
        kind: text(63, 'Kind. Default: any.').optional(),
        name: objectName('Name, or a regular expression that the whole name matches. Default: any.').optional(),
        namespace: objectName('Namespace, or such a regular expression. Default: any.').optional(),
        labelSelector: text(1024, 'A label selector, such as app=shop,tier!=cache.').optional(),
        annotationSelector: text(1024, 'The same, over annotations.').optional(),
      })
      .describe('The objects to patch. Default: the one that the patch names by its kind and name.')
      .optional(),
    patch: text(
      262_144,
      'YAML or JSON. A mapping is merged into the object as kustomize merges it, and a list is a JSON patch.',
    ).min(1),
  })
  .describe('A change to some of the objects.');

const healthCheck = z
  .object({
    group: objectName('API group. Default: the core group.').optional(),
    kind: text(63, 'Kind. Default: every kind of the group.').optional(),
    healthy: text(4096, 'A CEL expression that is true when the object is healthy.').min(1),
    failed: text(4096, 'A CEL expression that is true when the object has failed. It is tried first.').optional(),
  })
  .describe('How to judge the objects of one kind.');

const duration = (description: string): z.ZodString =>
  z
    .string()
    .max(32)
    .regex(/^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$/)
    .describe(description);

const follow = z
  .object({
    interval: duration('How often to look, such as 30s or 1h. At least 1s. Default: 5m.')
      .meta(cel(["duration(self) >= duration('1s')", 'must be at least 1s: write it like 30s, 5m or 1h']))
      .optional(),
    webhookSecret: objectName(
      'A Secret in the system namespace with the key token. A call to /hooks/<its name> that is signed with that token makes the provisioner look at once.',
    )
      .regex(/^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/)
      .optional(),
  })
  .describe('Look at the source again and again, and upgrade to what it offers. Default: it is resolved once.');

const verify = z
  .object({
    secret: objectName(
      'A Secret in the system namespace. Every entry is a public key, in PEM, OpenPGP or SSH form, but for an optional trusted_root.json.',
    ).regex(/^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/),
    identities: z
      .array(
        z
          .object({
            issuer: text(1024, 'The OIDC issuer. With ^ in front, a regular expression that all of it matches.').min(1),
            subject: text(1024, "The certificate's email address or URI, or such a regular expression.").min(1),
          })
          .describe('A signer without a key.'),
      )
      .max(64)
      .describe('Whose keyless Sigstore signatures count. They need trusted_root.json in the Secret.')
      .optional(),
  })
  .describe('Install only what one of these keys or identities has signed. Default: no signature is checked.');

export const deploymentSpecSchema = z
  .object({
    provisionerClassName: dnsLabel(253, 'ID of the provisioner that installs the bundle. Immutable.').meta(
      cel(['self == oldSelf', 'provisionerClassName is immutable: create a new BundleDeployment instead']),
    ),
    template: templateSchema.describe('The Bundle to install. A change makes a new Bundle and upgrades to it.'),
    config: z
      .record(z.string(), z.unknown())
      .meta({
        description:
          'Settings for the format. Helm: values, valuesFrom, valuesFiles, releaseName. Kustomize: path. Registry: watchNamespace, deploymentConfig, certificateProvider.',
        'x-kubernetes-preserve-unknown-fields': true,
      })
      .optional(),
    installNamespace: dnsLabel(
      63,
      'Namespace for objects that name none; created if missing and never deleted. Default: the system namespace, or for registry+v1 the suggested namespace, else <package>-system. Immutable.',
    ).optional(),
    suspend: z.boolean().describe('Stop upgrades and repair. Health is still reported.').optional(),
    deletionPolicy: z
      .enum(['Delete', 'Orphan', 'Purge'])
      .describe(
        'What deleting the deployment does. Delete (default) keeps objects that hold data, Orphan keeps everything, Purge also deletes what Delete keeps.',
      )
      .optional(),
    adopt: z.boolean().describe('Take over existing objects that no other deployment owns.').optional(),
    serviceAccount: z
      .object({
        name: objectName('Name of the ServiceAccount.').regex(/^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/),
        namespace: dnsLabel(63, 'Its namespace. Default: installNamespace, else the system namespace.').optional(),
      })
      .describe("Identity under which the bundle's objects are read and written. Default: the provisioner's.")
      .optional(),
    dependsOn: z
      .array(
        z.object({ name: text(MAX_DEPLOYMENT_NAME, 'Name of a BundleDeployment.').min(1) }).describe('A dependency.'),
      )
      .max(64)
      .describe('Deployments, of any class, that must be Installed and Healthy before an install or upgrade.')
      .optional(),
    ignoreDifferences: z.array(ignoreRule).max(128).describe('Fields that repair leaves alone.').optional(),
    rollback: z
      .object({
        unhealthyAfter: duration(
          'Go back if an upgrade is not Healthy at the end of this duration, such as 5m.',
        ).optional(),
      })
      .describe('When to go back to the last good revision, besides an upgrade that cannot be applied.')
      .optional(),
    follow: follow.optional(),
    verify: verify.optional(),
    approval: z
      .enum(['Never', 'WhenRisky', 'Always'])
      .describe('Whether an upgrade waits until somebody approves its plan: Never (default), WhenRisky or Always.')
      .optional(),
    patches: z.array(patch).max(256).describe('Changes to the rendered objects, made in this order.').optional(),
    syncWaves: z
      .boolean()
      .describe("Honour Argo CD's wave and hook annotations. Default: true for kustomize, else false.")
      .optional(),
    healthChecks: z.array(healthCheck).max(64).describe('Rules that replace the built-in ones for a kind.').optional(),
  })
  .meta(
    cel([
      'has(self.installNamespace) == has(oldSelf.installNamespace) && (!has(self.installNamespace) || self.installNamespace == oldSelf.installNamespace)',
      'installNamespace is immutable: create a new BundleDeployment instead',
    ]),
  );

export const deploymentStatusSchema = z.object({
  activeBundle: objectName('The Bundle whose objects are installed.').optional(),
  source: z
    .object({
      version: text(1024, 'Its tag, branch or chart version.').optional(),
      revision: text(256, 'Its commit or digest.').optional(),
      signer: text(4096, 'The key or identity that has signed it, if spec.verify is set and accepts that.').optional(),
      newerVersion: text(1024, 'The highest version that the source offers, if that is outside the range.').optional(),
      package: text(253, 'For a catalog: the package.').optional(),
      path: z
        .array(text(256, 'A version.'))
        .max(10_001)
        .describe('For a catalog: the versions that the current or the last upgrade goes through, from its start.')
        .optional(),
      requires: z
        .array(
          z
            .record(z.string(), z.unknown())
            .meta({ description: 'A package, an API or a constraint.', 'x-kubernetes-preserve-unknown-fields': true }),
        )
        .max(200)
        .describe('For a catalog: what the running version depends on.')
        .optional(),
    })
    .describe('What runs.')
    .optional(),
  pending: z
    .object({
      id: text(64, 'Setting the annotation core.rukpak.io/approved to this lets the plan go ahead.'),
      version: text(1024, 'The tag, chart version, commit or digest that it would install.').optional(),
      summary: text(1024, 'How many objects it would change, and how.'),
      risks: z
        .array(text(1024, 'What it would do to one object.'))
        .max(100)
        .describe('What makes the plan risky.')
        .optional(),
    })
    .describe('The plan that waits for approval.')
    .optional(),
  lastHandledReconcile: z
    .string()
    .describe('The value of the annotation core.rukpak.io/reconcile that was last acted on.')
    .optional(),
  lastHandledRollback: z
    .string()
    .describe('The value of the annotation core.rukpak.io/rollback-to that was last acted on.')
    .optional(),
  observedFields: z
    .array(text(64, 'A field, such as follow.'))
    .max(64)
    .describe('The fields of the spec that the provisioner has acted on, and that an earlier release would not know.')
    .optional(),
  ...commonStatus,
});
