import { DEFAULT_LIMITS, type Files, type FormatContext } from '@rukpak/core';
import { toYaml } from '@rukpak/kube';

export const context: FormatContext = { limits: DEFAULT_LIMITS, flags: {}, signal: new AbortController().signal };

/** A value that is not text is written as YAML. */
export function filesOf(contents: Record<string, unknown>): Files {
  return new Map(
    Object.entries(contents).map(([path, value]) => [
      path,
      Buffer.from(typeof value === 'string' ? value : toYaml(value)),
    ]),
  );
}

export const page = (name: string): string => toYaml({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });
