// The API server's words, also where Helm has quoted them again.
const FORBIDDEN =
  /User \\?"([^"\\]+)\\?" cannot (\w+) resource \\?"([^"\\]+)\\?" in API group \\?"([^"\\]*)\\?"(?: in the namespace \\?"([^"\\]+)\\?")?/g;
// How the engine begins a failure of one of a bundle's objects, up to the server's words.
const OF_AN_OBJECT = /\b[A-Z]\w* [^\s"]+: \S+ (?:"[^"]*" )?is forbidden: $/;
const LEAD = 'To allow it, bind ';

/**
 * Adds, to a message that tells of refusals by RBAC, the rules that would grant what is missing. The server names one
 * verb at a time, so the rule for a bundle's object also gets `objectVerbs`: all that such an object will need.
 */
export function withRulesToGrant(message: string, objectVerbs: readonly string[] = []): string {
  if (message.includes(LEAD)) return message;
  const verbs = new Map<string, Set<string>>();
  for (const match of message.matchAll(FORBIDDEN)) {
    const [, user, verb = '', resource, group, namespace] = match;
    const before = message.slice(message.lastIndexOf('\n', match.index) + 1, match.index);
    const later = OF_AN_OBJECT.test(before) ? objectVerbs : [];
    const role = namespace ? `a Role in the namespace ${namespace}` : 'a ClusterRole';
    const rule = `${user} to ${role} with the rule {apiGroups: ["${group}"], resources: [${resource}]`;
    // An apply that creates its object needs both, and the server names only the first that it misses.
    verbs.set(
      rule,
      new Set([...(verbs.get(rule) ?? []), ...later, ...(verb === 'patch' ? ['patch', 'create'] : [verb])]),
    );
  }
  return [message, ...[...verbs].map(([rule, missing]) => `${LEAD}${rule}, verbs: [${[...missing].join(', ')}]}`)].join(
    '\n',
  );
}
