import { SECRET, isKind, isRecord, type KubeObject } from '@rukpak/kube';

// Shorter values turn up in any sentence, and masking them there would give them away.
const SHORTEST_SECRET = 5;

/** Removes the values of these objects' Secrets from a message, such as a webhook's refusal that quotes one. */
export function redact(message: string, objects: readonly KubeObject[]): string {
  const secrets = objects.filter((object) => isKind(object, SECRET));
  const encoded = secrets.flatMap(({ data }) => (isRecord(data) ? Object.values(data).map(String) : []));
  // A value such as "admin" or the release's own name is no secret once the manifests spell it out as a name.
  const names = objects.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`).join(' ');
  return encoded
    .flatMap((value) => [value, Buffer.from(value, 'base64').toString()])
    .flatMap((value) => [value, JSON.stringify(value).slice(1, -1)])
    .filter((value) => value.length >= SHORTEST_SECRET && !names.includes(value))
    .sort((a, b) => b.length - a.length)
    .reduce((text, value) => text.replaceAll(value, '[redacted]'), message);
}
