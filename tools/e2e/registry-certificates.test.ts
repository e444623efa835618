import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

import { fieldAt, issueCertificate, messageOf, SECRET, type Secret } from '@rukpak/kube';
import { LOOPBACK } from '@rukpak/local-cluster';
import { expect, onTestFinished, test } from 'vitest';

import { admissionWebhook, operatorBundle, widgetKind } from './registry-fixtures.js';
import { useCluster, waitFor } from './support/index.js';

const env = useCluster({ provisioners: ['registry'] });

const DENIAL = 'denied by the test webhook';
const CONFIGURATION = {
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'ValidatingWebhookConfiguration',
  name: 'widgets.guard.example.com',
};
const decoded = (value: unknown) => Buffer.from(String(value), 'base64').toString();

async function servingPair() {
  const secret = await env.get<Secret>({ ...SECRET, namespace: 'guard-system', name: 'guard-service-cert' });
  return { cert: decoded(secret?.data?.['tls.crt']), key: decoded(secret?.data?.['tls.key']) };
}

/** Stands in for the operator's Pod. Every call makes a new connection, and so checks the certificate anew. */
async function startWebhook(pair: { cert: string; key: string }) {
  const server = createServer(pair, async (request, response) => {
    const uid = fieldAt(await json(request), 'request', 'uid');
    const review = { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview' };
    response.writeHead(200, { 'content-type': 'application/json', connection: 'close' });
    response.end(JSON.stringify({ ...review, response: { uid, allowed: false, status: { message: DENIAL } } }));
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return server;
}

function createWidget() {
  const widget = { ...widgetKind('guard'), metadata: { generateName: 'widget-', namespace: 'default' } };
  return env.client.create(widget).then(() => 'created', messageOf);
}

test('the API server calls a webhook through our certificate, across a restart, an upgrade and a renewal', async () => {
  // The Service has no Pod behind it, so the test turns the configuration to a loopback URL and has that left alone.
  const ignoreDifferences = [{ kind: CONFIGURATION.kind, jsonPointers: ['/webhooks/0/clientConfig/service'] }];
  const deploy = async (version: string) => {
    const bundle = operatorBundle('guard', { version, spec: { webhookdefinitions: [admissionWebhook('guard')] } });
    await env.deploy('guard', 'registry', env.serve(bundle), { ignoreDifferences });
    await env.installed('guard');
  };
  await deploy('1.0.0');
  const first = await servingPair();
  expect(new X509Certificate(first.cert).checkHost('guard-service.guard-system.svc')).toBeTruthy();

  await env.restart('registry');
  await deploy('1.1.0');
  expect(await servingPair()).toEqual(first);

  const server = await startWebhook(first);
  const url = `https://${LOOPBACK}:${(server.address() as AddressInfo).port}/validate`;
  const patch = [
    { op: 'remove', path: '/webhooks/0/clientConfig/service' },
    { op: 'add', path: '/webhooks/0/clientConfig/url', value: url },
  ];
  await env.kubectl('patch', CONFIGURATION.kind, CONFIGURATION.name, '--type=json', `--patch=${JSON.stringify(patch)}`);
  await expect.poll(createWidget).toContain(DENIAL);

  await env.restart('registry', { args: ['--certificate-validity=30s'] });
  const renewed = await waitFor('a renewal', async () => {
    const pair = await servingPair();
    return pair.cert !== first.cert && pair;
  });
  // With the provisioner stopped, the CA bundle stays as it was when the certificate changed.
  await env.stopProvisioner('registry');
  expect(await createWidget()).toContain(DENIAL);
  server.setSecureContext(renewed);
  await expect.poll(createWidget).toContain(DENIAL);

  const untrusted = await issueCertificate({
    usage: 'server',
    commonName: 'other',
    hosts: [LOOPBACK],
    notAfter: new Date(Date.now() + 60_000),
  });
  server.setSecureContext(untrusted);
  expect(await createWidget()).toContain('certificate signed by unknown authority');
});
