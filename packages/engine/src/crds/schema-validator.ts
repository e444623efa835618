import { isRecord, stringifyJson } from '@rukpak/kube';

const COPIED_KEYWORDS = ['type', 'enum', 'required', 'default', 'multipleOf', 'uniqueItems'].concat(
  ['Length', 'Items', 'Properties'].flatMap((measure) => [`min${measure}`, `max${measure}`]),
);

/** A function that lists how a resource violates a CRD's schema. The lines name fields, never values. */
export async function compileSchema(openApiSchema: unknown): Promise<(resource: unknown) => string[]> {
  const { Ajv } = await import('ajv');
  // The server fills in defaults on every read, so a new required field with a default breaks nothing.
  const ajv = new Ajv({
    strict: false,
    allErrors: true,
    useDefaults: true,
    validateSchema: false,
    code: { optimize: false },
  });
  const validate = ajv.compile(toJsonSchema(withPlainNumbers(openApiSchema)));
  return (resource) =>
    validate(withPlainNumbers(resource))
      ? []
      : (validate.errors ?? []).map(({ instancePath, message }) =>
          `${instancePath.slice(1).replaceAll('/', '.')} ${message}`.trim(),
        );
}

function withPlainNumbers(value: unknown): unknown {
  return JSON.parse(stringifyJson(value));
}

function toJsonSchema(node: unknown): Record<string, unknown> {
  if (!isRecord(node)) return {};
  const schema = Object.fromEntries(Object.entries(node).filter(([keyword]) => COPIED_KEYWORDS.includes(keyword)));
  if (node['x-kubernetes-int-or-string']) schema.type = ['integer', 'string'];
  if (node.nullable && schema.type) schema.type = [schema.type, 'null'].flat();
  // In OpenAPI 3.0 the exclusive keywords are switches, where JSON Schema has them hold the bound.
  if (node.minimum !== undefined) schema[node.exclusiveMinimum ? 'exclusiveMinimum' : 'minimum'] = node.minimum;
  if (node.maximum !== undefined) schema[node.exclusiveMaximum ? 'exclusiveMaximum' : 'maximum'] = node.maximum;
  if (typeof node.pattern === 'string' && meansTheSameInJavaScript(node.pattern)) schema.pattern = node.pattern;
  if (isRecord(node.properties)) {
    schema.properties = Object.fromEntries(
      Object.entries(node.properties).map(([name, child]) => [name, toJsonSchema(child)]),
    );
  }
  for (const keyword of ['items', 'additionalProperties', 'not']) {
    if (isRecord(node[keyword])) schema[keyword] = toJsonSchema(node[keyword]);
  }
  for (const keyword of ['allOf', 'anyOf', 'oneOf']) {
    if (Array.isArray(node[keyword])) schema[keyword] = node[keyword].map(toJsonSchema);
  }
  return schema;
}

// Go's syntax has flags, POSIX classes and anchors that JavaScript's Unicode mode refuses.
function meansTheSameInJavaScript(pattern: string): boolean {
  try {
    return new RegExp(pattern, 'u') instanceof RegExp;
  } catch {
    return false;
  }
}
