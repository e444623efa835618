import { X509Certificate } from 'node:crypto';

import { fieldAt, type KubeObject } from '@rukpak/kube';
import { expect, test } from 'vitest';

import { fillCertificates } from './builtin-certificates.js';
import { CONTEXT, ofKind, renderOperator, webhook } from './fixtures/operator.js';

const HOUR = 3_600_000;
const START = Date.now();
const revision = await renderOperator({
  spec: {
    webhookdefinitions: [webhook('Validating'), webhook('Conversion')],
    apiservicedefinitions: { owned: [{ group: 'a.io', version: 'v1', deploymentName: 'widgets' }] },
  },
});

const decoded = (object: KubeObject | undefined, ...path: (string | number)[]) =>
  Buffer.from(String(fieldAt(object, ...path)), 'base64').toString();

async function at(hours: number, earlier?: { state: unknown }, validity = '12h') {
  const state: unknown = earlier && JSON.parse(JSON.stringify(earlier.state));
  const input = { objects: revision.objects, memo: revision.memo, state, now: new Date(START + hours * HOUR) };
  const filled = await fillCertificates(input, { ...CONTEXT, flags: { 'certificate-validity': validity } });
  if (!filled) throw new Error('nothing was filled in');
  const first = (kind: string) => ofKind(filled, kind)[0];
  const bundle = decoded(first('ValidatingWebhookConfiguration'), 'webhooks', 0, 'clientConfig', 'caBundle');
  expect(decoded(first('APIService'), 'spec', 'caBundle')).toBe(bundle);
  expect(decoded(first('CustomResourceDefinition'), 'spec', 'conversion', 'webhook', 'clientConfig', 'caBundle')).toBe(
    bundle,
  );
  const authorities = bundle.split(/(?=-----BEGIN)/).map((pem) => new X509Certificate(pem));
  const serving = decoded(first('Secret'), 'data', 'tls.crt');
  return {
    ...filled,
    serving,
    authorities,
    pod: fieldAt(first('Deployment'), 'spec', 'template'),
    refreshHour: (Number(filled.refreshAt) - START) / HOUR,
    trusts: (pem: string) => authorities.some(({ publicKey }) => new X509Certificate(pem).verify(publicKey)),
  };
}

test('a certificate is issued for the Service, outside the revision, and then held', async () => {
  const before = structuredClone(revision.objects);
  const issued = await at(0);
  expect(new X509Certificate(issued.serving).checkHost('widgets-service.widgets-system.svc')).toBeTruthy();
  expect(issued.trusts(issued.serving)).toBe(true);
  expect(revision.objects).toEqual(before);
  expect(await at(5, issued)).toMatchObject({ objects: issued.objects, state: issued.state, refreshHour: 6 });
});

test('a renewal trusts the new CA first, then switches, and drops the old CA last', async () => {
  const issued = await at(0);
  const announced = await at(6, issued);
  expect(announced).toMatchObject({ serving: issued.serving, pod: issued.pod, refreshHour: 8 });

  const switched = await at(8, announced);
  expect(switched.serving).not.toBe(issued.serving);
  expect(switched.pod).not.toEqual(issued.pod);
  for (const step of [announced, switched])
    expect([issued, switched].map(({ serving }) => step.trusts(serving))).toEqual([true, true]);

  const later = await at(switched.refreshHour, switched);
  expect([issued, switched].map(({ serving }) => later.trusts(serving))).toEqual([false, true]);
});

test('a late renewal is still staged, and an expired certificate is replaced at once', async () => {
  const issued = await at(0);
  expect(await at(9, issued)).toMatchObject({ serving: issued.serving, refreshHour: 10 });
  for (const earlier of [issued, await at(6, issued)]) {
    const replaced = await at(30, earlier);
    expect(Date.parse(new X509Certificate(replaced.serving).validTo)).toBeGreaterThan(START + 41 * HOUR);
    expect(replaced.authorities).toHaveLength(1);
  }
});

test('a lowered validity renews a long-lived certificate, in stages', async () => {
  const issued = await at(0, undefined, '8760h');
  expect(await at(7, issued)).toMatchObject({ serving: issued.serving, refreshHour: 9, authorities: { length: 2 } });
});

test('other providers need nothing filled in', async () => {
  const { objects, memo } = await renderOperator(
    { spec: { webhookdefinitions: [webhook('Validating')] } },
    { certificateProvider: 'openshift' },
  );
  expect(await fillCertificates({ objects, memo, state: undefined, now: new Date() }, CONTEXT)).toBeUndefined();
});
