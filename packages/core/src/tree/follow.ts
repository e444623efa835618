import { InvalidInput } from '../failure.js';
import type { Tree, TreeNode } from './nodes.js';

/** As in Linux. */
const MAX_LINKS = 40;
/** Of all the targets on one path together. It bounds the work that a small archive can ask for. */
const MAX_LENGTH = 4096;

/** A node, and where it really is: `path` has no link in it. */
export interface Place {
  path: string;
  node: TreeNode;
  parent?: Place;
}

/** A path that leads to nothing in the tree. */
export class DeadEnd extends InvalidInput {
  constructor(
    readonly kind: 'outside' | 'absent' | 'loop',
    /** The last directory that was reached. */
    readonly reached: Place,
  ) {
    super(kind);
  }
}

export function rootOf({ root }: Tree): Place {
  return { path: '', node: root };
}

export function childOf(parent: Place, name: string, node: TreeNode): Place {
  return { path: parent.path === '' ? name : `${parent.path}/${name}`, node, parent };
}

/** Resolves a path from a directory as a file system does, to a file or a directory. So `..` after a link leaves its target. */
export async function follow(tree: Tree, from: Place, path: string): Promise<Place> {
  let place = from;
  let [links, length] = [0, 0];
  const pending: string[] = [];
  const turnTo = (target: string): void => {
    if ((length += target.length) > MAX_LENGTH) throw new DeadEnd('loop', place);
    if (target.startsWith('/')) {
      if (tree.kind !== 'image') throw new DeadEnd('outside', place);
      place = rootOf(tree);
    }
    pending.push(...target.split('/').reverse());
  };

  turnTo(path);
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (place.node.type !== 'directory') throw new DeadEnd('absent', place.parent ?? place);
    if (name === '' || name === '.') continue;
    if (name === '..') {
      if (!place.parent) throw new DeadEnd('outside', place);
      place = place.parent;
      continue;
    }
    const node = (await place.node.children(false)).get(name);
    if (!node || (node.type === 'link' && node.target === '')) throw new DeadEnd('absent', place);
    if (node.type === 'missing') throw new InvalidInput(node.why);
    if (node.type !== 'link') place = childOf(place, name, node);
    else if (++links > MAX_LINKS) throw new DeadEnd('loop', place);
    else turnTo(node.target);
  }
  return place;
}
