// The API server's words, also where Helm has quoted them again.
const FORBIDDEN =
  /User \\?"([^"\\]+)\\?" cannot (\w+) resource \\?"([^"\\]+)\\?" in API group \\?"([^"\\]*)\\?"(?: in the namespace \\?"([^"\\]+)\\?")?/g;
const LEAD = 'To allow it, bind ';

/** Adds, to a message that tells of refusals by RBAC, the rules that would grant what is missing. */
export function withRulesToGrant(message: string): string {
  if (message.includes(LEAD)) return message;
  const verbs = new Map<string, Set<string>>();
  for (const [, user, verb = '', resource, group, namespace] of message.matchAll(FORBIDDEN)) {
    const role = namespace ? `a Role in the namespace ${namespace}` : 'a ClusterRole';
    const rule = `${user} to ${role} with the rule {apiGroups: ["${group}"], resources: [${resource}]`;
    // An apply that creates its object needs both, and the server names only the first that it misses.
    verbs.set(rule, new Set([...(verbs.get(rule) ?? []), ...(verb === 'patch' ? ['patch', 'create'] : [verb])]));
  }
  return [message, ...[...verbs].map(([rule, missing]) => `${LEAD}${rule}, verbs: [${[...missing].join(', ')}]}`)].join(
    '\n',
  );
}
