const LABEL = /^[a-z\d](?:[-a-z\d]*[a-z\d])?$/;

export const MAX_LABEL = 63;

export function isDnsLabel(name: string): boolean {
  return name.length <= MAX_LABEL && LABEL.test(name);
}

export function isDnsSubdomain(name: string): boolean {
  return name.length <= 253 && name.split('.').every((label) => LABEL.test(label));
}
