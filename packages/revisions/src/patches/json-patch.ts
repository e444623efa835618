import { isDeepStrictEqual } from 'node:util';

import { isRecord, stringifyJson, type KubeObject } from '@rukpak/kube';
import { compileJSONPointer, immutableJSONPatch, parseJSONPointer } from 'immutable-json-patch';
import type { JSONPatchOperation } from 'immutable-json-patch';

import { PatchError } from './patch-error.js';

export type Operation = JSONPatchOperation;

const OPERATIONS = ['add', 'remove', 'replace', 'move', 'copy', 'test'];

export function parseOperations(list: readonly unknown[]): Operation[] {
  return list.map((entry, index) => {
    const refuse = (problem: string): never => {
      throw new PatchError(`operation ${index + 1} ${problem}`);
    };
    if (!isRecord(entry) || typeof entry.op !== 'string' || !OPERATIONS.includes(entry.op))
      return refuse(`needs an "op" of ${OPERATIONS.join(', ')}: a list is read as a JSON patch`);
    for (const field of entry.op === 'move' || entry.op === 'copy' ? ['path', 'from'] : ['path']) {
      const pointer = entry[field];
      if (typeof pointer !== 'string' || !/^(\/|$)/.test(pointer)) refuse(`needs a "${field}" such as /spec/replicas`);
      else if (parseJSONPointer(pointer).includes('__proto__')) refuse(`cannot have __proto__ in its "${field}"`);
    }
    if (['add', 'replace'].includes(entry.op) && !('value' in entry)) refuse('needs a "value"');
    return entry as unknown as Operation;
  });
}

/**
 * RFC 6902, with kustomize's allowances: `replace` may add a field, a negative index counts from the end, and
 * `metadata.annotations` always exists. `spend` is told the size of each copy, since a few can double an object each.
 */
export function jsonPatch(object: KubeObject, operations: Operation[], spend: (bytes: number) => void): unknown {
  let document: unknown = {
    ...object,
    metadata: { ...object.metadata, annotations: object.metadata.annotations ?? {} },
  };
  for (const [index, operation] of operations.entries()) {
    try {
      for (const step of checked(document, operation, spend)) document = immutableJSONPatch(document, [step]);
    } catch (error) {
      // The library trips over a field named "constructor", and its own messages may quote values.
      const problem = error instanceof PatchError ? error.message : 'it cannot be applied here: use a mapping instead';
      throw new PatchError(`operation ${index + 1} (${operation.op} ${operation.path}): ${problem}`);
    }
  }
  return document;
}

/** The library lets a missing field or an index past the end go by, so each path is looked up first. */
function checked(document: unknown, operation: Operation, spend: (bytes: number) => void): Operation[] {
  switch (operation.op) {
    case 'add':
      return [{ ...operation, path: locate(document, operation.path, 'insert').path }];
    case 'remove':
      return [{ ...operation, path: locate(document, operation.path, 'existing').path }];
    case 'replace': {
      const { path, value } = locate(document, operation.path, 'set');
      return [{ op: value === undefined ? 'add' : 'replace', path, value: operation.value }];
    }
    case 'test':
      if (isDeepStrictEqual(locate(document, operation.path, 'set').value ?? null, operation.value ?? null)) return [];
      throw new PatchError('the object has another value there');
    case 'copy': {
      const { value } = locate(document, operation.from, 'existing');
      spend(stringifyJson(value).length);
      return checked(document, { op: 'add', path: operation.path, value }, spend);
    }
    case 'move': {
      const { path, value } = locate(document, operation.from, 'existing');
      const removal: Operation = { op: 'remove', path };
      const addition: Operation = { op: 'add', path: operation.path, value };
      return [removal, ...checked(immutableJSONPatch(document, [removal]), addition, spend)];
    }
  }
}

/** The pointer with plain indexes, and what it points at. With `set` its last field may be absent, and with `insert` its last entry too. */
function locate(
  document: unknown,
  pointer: string,
  purpose: 'existing' | 'set' | 'insert',
): { path: string; value: unknown } {
  const steps = parseJSONPointer(pointer);
  const resolved: string[] = [];
  let value = document;
  for (const [depth, step] of steps.entries()) {
    const here = compileJSONPointer(steps.slice(0, depth + 1));
    const last = depth === steps.length - 1 ? purpose : 'existing';
    if (Array.isArray(value)) {
      const places = value.length + (last === 'insert' ? 1 : 0);
      const given = step === '-' ? value.length : /^-?\d+$/.test(step) ? Number(step) : NaN;
      const index = given < 0 ? given + places : given;
      if (!(index >= 0 && index < places))
        throw new PatchError(`${here} is not in the list, whose length is ${value.length}: entries count from 0`);
      resolved.push(String(index));
      value = value[index];
    } else if (isRecord(value) && (Object.hasOwn(value, step) || last !== 'existing')) {
      resolved.push(step);
      value = Object.hasOwn(value, step) ? value[step] : undefined;
    } else {
      throw new PatchError(`the object has no ${here}: correct the path, in which a "/" within a name is written "~1"`);
    }
  }
  return { path: compileJSONPointer(resolved), value };
}
