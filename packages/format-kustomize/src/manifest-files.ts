import { isRecord } from '@rukpak/kube';
import { decode } from '@rukpak/kube/internal';

const OBJECT_KEYS = ['apiVersion', 'kind', 'metadata'];
const ARGO_CD_OPT_OUT = '+argocd:skip-file-rendering';

export function hasManifestExtension(path: string): boolean {
  return /\.(ya?ml|json)$/i.test(path);
}

/**
 * Whether a file is meant to hold Kubernetes objects, unlike a chart's values or a package.json. It is judged without
 * parsing, and by two of an object's three keys, so that a manifest with a mistake is refused and not passed over.
 */
export function isManifestFile(path: string, content: Buffer): boolean {
  if (!hasManifestExtension(path)) return false;
  const { text } = decode(content);
  if (!text.includes('kind') && !text.includes('apiVersion')) return false;
  if (text.includes(ARGO_CD_OPT_OUT)) return false;
  return text
    .replaceAll('\ufeff', '')
    .split(/^---/m)
    .some((document) => OBJECT_KEYS.filter(topLevelKeyTest(document)).length >= 2);
}

function topLevelKeyTest(document: string): (key: string) => boolean {
  const [, indentation = '', first] = /^([ \t]*)([^\s#])/m.exec(document) ?? [];
  if (first !== '{' && first !== '[') {
    // The first line may be the one that is indented by mistake.
    return (key) => new RegExp(`^(${indentation})?["']?${key}["']?[ \t]*:`, 'm').test(document);
  }
  try {
    const values = [JSON.parse(document) as unknown].flat();
    return (key) => values.some((value) => isRecord(value) && key in value);
  } catch {
    return (key) => new RegExp(`\\b${key}["']?\\s*:`).test(document);
  }
}
