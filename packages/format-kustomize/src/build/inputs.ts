import { InvalidInput, type Files, type Limits } from '@rukpak/core';
import { summarize } from '@rukpak/kube';
import { decode } from '@rukpak/kube/internal';

import type { Walk } from '../walk/walk.js';

/** The only files that kustomize is given. Throws if the walk found a reason not to run it. */
export function inputsOf(files: Files, walk: Walk, limits: Limits): Files {
  if (walk.problems.length > 0) throw new InvalidInput(summarize([...new Set(walk.problems)]));
  if (walk.builds > limits.objects) {
    const count = walk.builds > 1e9 ? 'billions' : walk.builds;
    throw new InvalidInput(
      `the kustomizations name each other so often that kustomize would build ${count} of them, and ${limits.objects} is the limit: name fewer bases, or raise the provisioner's --max-objects`,
    );
  }
  const inputs = new Map<string, Buffer>();
  for (const [path, uses] of walk.reads) {
    const content = files.get(path) ?? Buffer.alloc(0);
    const checked = walk.checked.get(path);
    if (checked !== undefined && (uses.has('data') || (uses.has('kustomization') && uses.has('plugin')))) {
      throw new InvalidInput(`${path} steers the build, and is also read for another purpose: use a copy for that`);
    }
    inputs.set(path, checked !== undefined ? Buffer.from(checked) : uses.has('data') ? content : asUtf8(content));
  }
  return inputs;
}

/** kustomize cuts a stream into documents before it decodes it, and so loses or refuses some of a file from Windows. */
function asUtf8(content: Buffer): Buffer {
  const { text, lossy } = decode(content);
  return lossy ? content : Buffer.from(text.replace(/^\ufeff/gm, ''));
}
