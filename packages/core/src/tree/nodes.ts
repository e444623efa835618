import type { Files } from '../files.js';
import { missingUnder } from '../missing.js';
import type { LfsPointer } from './lfs-pointer.js';

/** A repository, archive, image or directory on disk, of which only what is asked for is read. */
export interface Tree {
  root: DirectoryNode;
  /** What no link may leave. In an image, an absolute link starts from the root. */
  kind: 'repository' | 'bundle' | 'image';
  /** Whether the tree may lack some of what a directory holds, so that no link can stand for it. */
  isPartial?(directory: string): boolean;
}

export type TreeNode = FileNode | DirectoryNode | { type: 'link'; target: string } | { type: 'missing'; why: string };

export interface FileNode {
  type: 'file';
  size: number;
  read(): Promise<Buffer>;
  /** Gives what a git LFS pointer stands for, or says why not. Without it, a pointer is a file like any other. */
  readLarge?(pointer: LfsPointer): Promise<Buffer>;
}

export interface DirectoryNode {
  type: 'directory';
  /** Its children take a fetch, which may fail. */
  isSubmodule?: boolean;
  /** `whole` announces that everything below will be asked for too. */
  children(whole: boolean): Promise<ReadonlyMap<string, TreeNode>>;
}

export function fileOf(content: Buffer, readLarge?: FileNode['readLarge']): FileNode {
  return { type: 'file', size: content.length, read: async () => content, readLarge };
}

/** The files, and the record of what is missing among them. */
export function nodesOf(files: Files, readLarge?: FileNode['readLarge']): [path: string, node: TreeNode][] {
  return [
    ...missingUnder(files).map(({ path, why }): [string, TreeNode] => [path, { type: 'missing', why }]),
    ...[...files].map(([path, content]): [string, TreeNode] => [path, fileOf(content, readLarge)]),
  ];
}

/** The directory that holds these paths. Where one of them also has others below it, those win. */
export function directoryOf(entries: Iterable<[path: string, node: TreeNode]>): DirectoryNode {
  type Built = DirectoryNode & { held: Map<string, TreeNode | Built> };
  const create = (held: Built['held'] = new Map()): Built => ({ type: 'directory', held, children: async () => held });
  const root = create();
  for (const [path, node] of entries) {
    const names = path.split('/');
    const last = names.pop() ?? '';
    let { held } = root;
    for (const name of names) {
      const found = held.get(name);
      const directory = found && 'held' in found ? found : create();
      held.set(name, directory);
      held = directory.held;
    }
    if (!('held' in (held.get(last) ?? {}))) held.set(last, node);
  }
  return root;
}
