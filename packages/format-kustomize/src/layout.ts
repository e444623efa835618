import { posix } from 'node:path';

import type { Files } from '@rukpak/core';

export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

export function isKustomizationFile(path: string): boolean {
  return KUSTOMIZATION_NAMES.includes(posix.basename(path));
}

/** The clean path that `relative` names from a directory. The bundle's root is the empty string. */
export function pathFrom(directory: string, relative: string): string {
  const path = posix.join(directory, relative).replace(/\/$/, '');
  return path === '.' ? '' : path;
}

export function directoryOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf('/'), 0));
}

export function leavesBundle(cleanPath: string): boolean {
  return /^(\/|\.\.(\/|$))/.test(cleanPath);
}

export function isInside(directory: string, path: string): boolean {
  return directory === '' || path.startsWith(`${directory}/`);
}

export function describeDirectory(directory: string): string {
  return directory === '' ? "the bundle's root" : JSON.stringify(directory);
}

/** The kustomization files of a directory. kustomize wants exactly one. */
export function kustomizationsIn(files: Files, directory: string): string[] {
  return KUSTOMIZATION_NAMES.map((name) => pathFrom(directory, name)).filter((path) => files.has(path));
}

/** Every directory that has a kustomization, in name order. */
export function kustomizationDirectories(files: Files): string[] {
  return [...new Set([...files.keys()].filter(isKustomizationFile).map(directoryOf))].sort();
}
