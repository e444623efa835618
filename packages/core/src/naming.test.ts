import { MAX_BUNDLE_NAME, type BundleTemplate } from '@rukpak/api';
import fc from 'fast-check';
import { expect, test } from 'vitest';

import { canonicalJson } from './canonical-json.js';
import vectors from './fixtures/naming-vectors.json' with { type: 'json' };
import {
  bundleName,
  canonicalPermission,
  canonicalTemplate,
  joinName,
  permissionHash,
  templateHash,
} from './naming.js';

const seeded = { seed: 16, numRuns: 200 };
const text = fc.string({ unit: 'binary' });

function imageTemplate(image = {}, metadata = {}): BundleTemplate {
  return {
    metadata,
    spec: { provisionerClassName: 'p', source: { type: 'image', image: { ref: 'example.com/a:1', ...image } } },
  };
}

test.each(vectors.bundles)('Bundle name: $note', (vector) => {
  const template = vector.template as BundleTemplate;
  expect(canonicalTemplate(template)).toBe(vector.canonical);
  expect(templateHash(template)).toBe(vector.hash);
  expect(bundleName(vector.bundleDeploymentName, vector.hash)).toBe(vector.bundleName);
});

test.each(vectors.rbac)('RBAC name: $note', (vector) => {
  expect(canonicalPermission(vector.permission)).toBe(vector.canonical);
  expect(permissionHash(vector.permission)).toBe(vector.hash);
  expect(joinName(`${vector.csvName}-${vector.serviceAccount}`, vector.hash)).toBe(vector.generatedName);
});

test('the TLS fields of an image change the hash only when set', () => {
  const images = [{}, { insecureSkipTLSVerify: true }, { certificateData: 'PEM' }];
  expect(new Set(images.map((image) => templateHash(imageTemplate(image)))).size).toBe(3);
  expect(templateHash(imageTemplate({ insecureSkipTLSVerify: false, certificateData: '' }))).toBe(
    templateHash(imageTemplate()),
  );
});

test('any text survives the encoding, with nothing that Go escapes left raw', () => {
  fc.assert(
    fc.property(text, (value) => {
      const encoded = canonicalJson(value);
      expect(JSON.parse(encoded)).toBe(value);
      expect(encoded).not.toMatch(/[<>&\u2028\u2029]/);
    }),
    seeded,
  );
});

test('map keys sort by UTF-8 bytes, not UTF-16 units', () => {
  const labels = new Map(Object.entries({ '🚀': '', '\uff5e': '' }));
  expect(canonicalJson(labels)).toBe('{"\uff5e":"","🚀":""}\n');
});

test('the order of labels never changes the hash, and a further label always does', () => {
  const entries = fc.uniqueArray(fc.tuple(text, text), { selector: ([key]) => key, minLength: 1 });
  const hash = (labels: [string, string][]) => templateHash(imageTemplate({}, { labels: Object.fromEntries(labels) }));
  fc.assert(
    fc.property(entries, (labels) => {
      expect(hash(labels.toReversed())).toBe(hash(labels));
      expect(hash(labels.slice(1))).not.toBe(hash(labels));
    }),
    seeded,
  );
});

test('names stay within their limits and keep their distinguishing part', () => {
  fc.assert(
    fc.property(fc.stringMatching(/^[a-z][a-z0-9-]{0,44}$/), text, (name, ref) => {
      const hash = templateHash(imageTemplate({ ref }));
      expect(bundleName(name, hash).length).toBeLessThanOrEqual(MAX_BUNDLE_NAME);
      expect(bundleName(name, hash).startsWith(`${name}-${hash.slice(0, 6)}`)).toBe(true);
      expect(joinName(name, hash).length).toBeLessThanOrEqual(64);
      expect(joinName(name, hash).endsWith(`-${hash}`)).toBe(true);
    }),
    seeded,
  );
});
