import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';

import { messageOf } from '../errors.js';
import { parseYaml } from '../manifests/documents.js';
import { fieldAt, isRecord, recordsAt } from '../objects.js';

/** A cluster, user or context of a kubeconfig. */
export interface Entry {
  name: string;
  /** The kubeconfig that defines it, which its paths are relative to. */
  file: string;
  fields: Record<string, unknown>;
}

export interface Context {
  name: string;
  namespace?: string;
  cluster: Entry;
  user?: Entry;
}

/** Looks where kubectl does: the option, $KUBECONFIG, then ~/.kube/config. */
export function kubeconfigFiles(chosen: string | undefined): string[] {
  if (chosen) return [chosen];
  const listed = (process.env.KUBECONFIG ?? '').split(delimiter).filter(Boolean);
  if (listed.length > 0) return listed.some(existsSync) ? listed.filter(existsSync) : listed;
  try {
    // With HOME unset, homedir() asks the user database, which a container's user may be missing from.
    return [join(homedir(), '.kube', 'config')].filter(existsSync);
  } catch {
    return [];
  }
}

/** As in kubectl, the first file to define a name wins, and entries that the context does not use may be incomplete. */
export function readContext(files: string[], chosen?: string): Context {
  const configs = files.map((file) => ({ file: resolve(file), written: readKubeconfig(file) }));
  const find = (type: 'cluster' | 'user' | 'context', name: unknown): Entry | undefined => {
    for (const { file, written } of configs) {
      const entry = recordsAt(written, `${type}s`).find((each) => each.name === name);
      if (entry) return { name: String(name), file, fields: isRecord(entry[type]) ? entry[type] : {} };
    }
    return undefined;
  };

  const name = chosen || String(configs.map(({ written }) => fieldAt(written, 'current-context')).find(Boolean) ?? '');
  const context = find('context', name);
  if (!context) throw new Error(`context "${name}" is not in ${files.join(', ')}: choose one with --context`);
  const cluster = find('cluster', context.fields.cluster);
  if (!cluster || !textOf(cluster, 'server')) {
    throw new Error(
      `context "${name}" of ${context.file} names no cluster that has a server: set clusters[].cluster.server`,
    );
  }
  return { name, namespace: textOf(context, 'namespace'), cluster, user: find('user', context.fields.user) };
}

/**
 * The same context with today's credentials. The last reading stands if the kubeconfig was a pipe, is being rewritten,
 * or now names another server, whose credentials must not be sent to this one.
 */
export function rereadContext(files: string[], last: Context): Context {
  try {
    if (files.some((file) => statSync(file).isFIFO())) return last;
    const now = readContext(files, last.name);
    return textOf(now.cluster, 'server') === textOf(last.cluster, 'server') ? now : last;
  } catch {
    return last;
  }
}

export function textOf(entry: Entry | undefined, ...path: string[]): string | undefined {
  const value = fieldAt(entry?.fields, ...path);
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function textsOf(entry: Entry | undefined, ...path: string[]): string[] {
  const value = fieldAt(entry?.fields, ...path);
  return Array.isArray(value) ? value.map(String) : [];
}

/** The base64 in `<field>-data`, or else the file that `<field>` names. */
export function contentOf(entry: Entry | undefined, ...path: string[]): string | undefined {
  const data = textOf(entry, ...path.slice(0, -1), `${path.at(-1)}-data`);
  if (data) return Buffer.from(data, 'base64').toString();
  const file = textOf(entry, ...path);
  if (!entry || !file) return undefined;
  try {
    return readFileSync(resolve(dirname(entry.file), file), 'utf8');
  } catch (cause) {
    throw new Error(`cannot read the ${path.at(-1)} of "${entry.name}" in ${entry.file}: ${messageOf(cause)}`, {
      cause,
    });
  }
}

function readKubeconfig(file: string): unknown {
  try {
    return parseYaml(file, readFileSync(file))[0];
  } catch (cause) {
    throw new Error(`cannot read kubeconfig ${file}: ${messageOf(cause)}`, { cause });
  }
}
