import type { FormatContext, FormatFlag } from '@rukpak/core';

export interface KustomizeSettings {
  program: string;
  concurrency: number;
  memoryMib: number;
}

const BINARY: FormatFlag = {
  name: 'kustomize-binary',
  description: 'the kustomize 5 program that builds kustomizations: a path, or a name to find on PATH',
  default: 'kustomize',
};
const CONCURRENCY = countFlag('kustomize-concurrency', 'how many kustomize processes may run at once', 4);
const MEMORY = countFlag(
  'kustomize-max-memory-mib',
  'the resident memory, in MiB, at which a kustomize process is stopped (Linux only)',
  768,
);

export const KUSTOMIZE_FLAGS = [BINARY, CONCURRENCY, MEMORY];

export function kustomizeSettings(flags: FormatContext['flags']): KustomizeSettings {
  const valueOf = (flag: FormatFlag): string => flags[flag.name] ?? flag.default;
  return { program: valueOf(BINARY), concurrency: Number(valueOf(CONCURRENCY)), memoryMib: Number(valueOf(MEMORY)) };
}

function countFlag(name: string, description: string, byDefault: number): FormatFlag {
  const check = (value: string): void => {
    if (!/^[1-9]\d{0,8}$/.test(value)) throw new Error(`--${name} must be a whole number above 0, not "${value}"`);
  };
  return { name, description, default: String(byDefault), check };
}
