import type { KubeObject } from '@rukpak/kube';

import type { WebhookDefinition } from './csv.js';
import type { Placement } from './placement.js';
import { serviceReference, type Server } from './servers.js';

const VALIDATING = 'ValidatingAdmissionWebhook';
const MUTATING = 'MutatingAdmissionWebhook';
export const CONVERSION = 'ConversionWebhook';
export const WEBHOOK_TYPES = [VALIDATING, MUTATING, CONVERSION];

const COPIED_FIELDS = [
  'admissionReviewVersions',
  'failurePolicy',
  'matchConditions',
  'matchPolicy',
  'objectSelector',
  'rules',
  'sideEffects',
  'timeoutSeconds',
];

export function webhookConfiguration(webhook: WebhookDefinition, server: Server, placement: Placement): KubeObject {
  const name = webhook.generateName ?? '';
  const mutating = webhook.type === MUTATING;
  const copied = mutating ? [...COPIED_FIELDS, 'reinvocationPolicy'] : COPIED_FIELDS;
  const path = webhook.webhookPath ? { path: webhook.webhookPath } : {};
  const namespaceSelector = namespaceSelectorOf(webhook, placement.targets);
  return {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: mutating ? 'MutatingWebhookConfiguration' : 'ValidatingWebhookConfiguration',
    metadata: { name },
    webhooks: [
      {
        name,
        clientConfig: { service: { ...serviceReference(server, placement.namespace, webhook), ...path } },
        ...Object.fromEntries(copied.flatMap((field) => (webhook[field] == null ? [] : [[field, webhook[field]]]))),
        ...(namespaceSelector && { namespaceSelector }),
      },
    ],
  };
}

export function withConversion(
  crd: KubeObject,
  webhook: WebhookDefinition,
  server: Server,
  namespace: string,
): KubeObject {
  const service = { ...serviceReference(server, namespace, webhook), path: webhook.webhookPath || '/' };
  const conversion = {
    strategy: 'Webhook',
    webhook: { clientConfig: { service }, conversionReviewVersions: webhook.admissionReviewVersions },
  };
  return { ...crd, spec: { ...(crd.spec as object), conversion } };
}

function namespaceSelectorOf(
  { namespaceSelector }: WebhookDefinition,
  targets: string[],
): WebhookDefinition['namespaceSelector'] {
  if (targets.length === 0) return namespaceSelector;
  const inTargets = { key: 'kubernetes.io/metadata.name', operator: 'In', values: targets };
  return { ...namespaceSelector, matchExpressions: [...(namespaceSelector?.matchExpressions ?? []), inTargets] };
}
