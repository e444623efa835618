import { stringifyJson, toYaml } from '@rukpak/kube';

import { endProgress } from './messages.js';

export type DataFormat = 'json' | 'yaml';

function serialize(value: unknown, format: DataFormat): string {
  if (format === 'yaml') return toYaml(value);
  // JSON leaves these control characters raw, and a terminal acts on some of them.
  const escaped = (control: string): string => `\\u00${control.charCodeAt(0).toString(16)}`;
  return `${stringifyJson(value, 2).replace(/[\x7f-\x9f]/g, escaped)}\n`;
}

export function printData(value: unknown, format: DataFormat): void {
  endProgress();
  process.stdout.write(serialize(value, format));
}

export function listOf(items: readonly unknown[]): unknown {
  return { apiVersion: 'v1', kind: 'List', items };
}
