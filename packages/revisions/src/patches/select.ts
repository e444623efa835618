import type { BundleDeploymentSpec } from '@rukpak/api';
import { parseLabelSelector, type LabelSelector } from '@rukpak/core';
import { fieldAt, groupOf, messageOf, type KubeObject } from '@rukpak/kube';
import { RE2JS } from 're2js';

import { PatchError } from './patch-error.js';

export type PatchSpec = NonNullable<BundleDeploymentSpec['patches']>[number];

export interface Candidate {
  object: KubeObject;
  /** As it was rendered. As in kustomize, an object that a patch has renamed answers to both names. */
  original: KubeObject;
  /** Where it goes if it names no namespace. Empty for a kind that has none. */
  defaultNamespace: string;
}

export type Selector = <T extends Candidate>(candidates: readonly T[]) => T[];

/** All that a patch's `target` matches. */
export function selectorOfTarget(target: NonNullable<PatchSpec['target']>): Selector {
  const [group, version, kind, name, namespace] = [
    target.group === '' ? (text: string): boolean => text === '' : expression('group', target.group),
    expression('version', target.version),
    expression('kind', target.kind),
    expression('name', target.name),
    expression('namespace', target.namespace),
  ];
  const labels = labelSelector('labelSelector', target.labelSelector);
  const annotations = labelSelector('annotationSelector', target.annotationSelector);
  return (candidates) =>
    candidates.filter((candidate) => {
      const { apiVersion, metadata } = candidate.object;
      return (
        kind(candidate.object.kind) &&
        group(groupOf(apiVersion)) &&
        version(apiVersion.slice(apiVersion.indexOf('/') + 1)) &&
        namesOf(candidate).some(name) &&
        namespacesOf(candidate).some(namespace) &&
        labels.matches(metadata.labels ?? {}) &&
        annotations.matches(metadata.annotations ?? {})
      );
    });
}

/** The object that a patch without a target names. */
export function selectorOfPatch(patch: Record<string, unknown>): Selector {
  const { apiVersion, kind } = patch;
  const [name, namespace] = [fieldAt(patch, 'metadata', 'name'), fieldAt(patch, 'metadata', 'namespace')];
  if (typeof kind !== 'string' || typeof name !== 'string')
    throw new PatchError('it does not say what to patch: add a target, or give the patch a kind and a metadata.name');
  return (candidates) => {
    const named = candidates.filter(
      (candidate) =>
        candidate.object.kind === kind &&
        (apiVersion ?? candidate.object.apiVersion) === candidate.object.apiVersion &&
        namesOf(candidate).includes(name),
    );
    const placed = named.filter((candidate) => {
      const { defaultNamespace } = candidate;
      return !defaultNamespace || namespacesOf(candidate).includes(String(namespace || defaultNamespace));
    });
    return placed.length > 0 || namespace ? placed : named;
  };
}

function namesOf({ object, original }: Candidate): string[] {
  return [...new Set([object.metadata.name, original.metadata.name])];
}

function namespacesOf({ object, original, defaultNamespace }: Candidate): string[] {
  return [...new Set([object, original].map(({ metadata }) => metadata.namespace || defaultNamespace))];
}

/** RE2 is kustomize's dialect, and takes linear time where JavaScript's own engine could block the process for hours. */
function expression(field: string, pattern: string | undefined): (text: string) => boolean {
  if (!pattern) return () => true;
  if (/^[\w:-]+$/.test(pattern)) return (text) => text === pattern;
  try {
    const compiled = RE2JS.compile(pattern);
    return (text) => compiled.matches(text);
  } catch (error) {
    throw new PatchError(
      `target.${field} is not a regular expression, in which ".*" stands for any text: ${messageOf(error)}`,
    );
  }
}

function labelSelector(field: string, text = ''): LabelSelector {
  try {
    return parseLabelSelector(text);
  } catch (error) {
    throw new PatchError(`target.${field}: ${messageOf(error)}`);
  }
}
