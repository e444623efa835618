import type { Graph, GraphNode } from './graph.js';
import { findPath } from './path.js';

/**
 * For tests. Walks as a provisioner does, planning anew after each step, and holds the walk against a plain search of
 * every edge.
 */
export function walkProblems(graph: Graph, start: GraphNode): string[] {
  const isEdge = (from: GraphNode, { entry, skipRange }: GraphNode): boolean =>
    entry.replaces === from.entry.name || Boolean(entry.skips?.includes(from.entry.name) || skipRange?.(from.version));
  const walked = [start];
  for (let at = start, next; (next = findPath(graph, at.bundle, () => true).steps[0]); at = next) {
    if (!isEdge(at, next)) return [`no edge leads from ${at.entry.name} to ${next.entry.name}`];
    if (walked.includes(next)) return [`from ${start.entry.name}, ${next.entry.name} is visited twice`];
    walked.push(next);
  }
  const reachable = new Set([start]);
  for (const from of reachable) for (const to of graph.nodes) if (isEdge(from, to)) reachable.add(to);
  const head = graph.nodes[0] ?? start;
  return reachable.has(head) && walked.at(-1) !== head ? [`from ${start.entry.name}, the head is not reached`] : [];
}
