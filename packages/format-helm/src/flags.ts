import type { FormatContext, FormatFlag } from '@rukpak/core';

export interface HelmSettings {
  binary: string;
  concurrency: number;
  memoryMib: number;
}

const BINARY: FormatFlag = {
  name: 'helm-binary',
  description: 'the Helm 4 program that renders charts: a path, or a name to find on PATH',
  default: 'helm',
};

const CONCURRENCY: FormatFlag = {
  name: 'helm-concurrency',
  description: 'how many helm processes may run at once',
  default: '4',
  check: (value) => positiveInteger(CONCURRENCY, value),
};

const MEMORY: FormatFlag = {
  name: 'helm-max-memory-mib',
  description: 'the resident memory, in MiB, at which a helm process is stopped (Linux only)',
  default: '768',
  check: (value) => positiveInteger(MEMORY, value),
};

export const HELM_FLAGS = [BINARY, CONCURRENCY, MEMORY];

export function helmSettings(flags: FormatContext['flags']): HelmSettings {
  const valueOf = (flag: FormatFlag): string => flags[flag.name] ?? flag.default;
  return {
    binary: valueOf(BINARY),
    concurrency: positiveInteger(CONCURRENCY, valueOf(CONCURRENCY)),
    memoryMib: positiveInteger(MEMORY, valueOf(MEMORY)),
  };
}

function positiveInteger({ name }: FormatFlag, value: string): number {
  if (!/^[1-9]\d{0,8}$/.test(value)) throw new Error(`--${name} must be a whole number above 0, not "${value}"`);
  return Number(value);
}
