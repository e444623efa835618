import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';

import { InvalidInput, type Files, type Format, type FormatContext } from '@rukpak/core';
import { isRecord, parseManifests } from '@rukpak/kube';

export const kustomizeFormat: Format = {
  name: 'kustomize',

  async unpack(files) {
    if (!files.has('kustomization.yaml')) throw new InvalidInput("add a kustomization.yaml to the bundle's root");
    return files;
  },

  async render({ content, installNamespace, systemNamespace }, context) {
    const manifests = await parseManifests("kustomize's output", await build(content, context), context.signal);
    return { namespace: installNamespace ?? systemNamespace, objects: manifests.map(({ object }) => object) };
  },
};

async function build(files: Files, { limits, signal }: FormatContext): Promise<string> {
  const cwd = await mkdtemp(join(tmpdir(), 'kustomize-'));
  try {
    // Every source has already refused paths that leave the bundle.
    for (const [path, content] of files) {
      await mkdir(dirname(join(cwd, path)), { recursive: true });
      await writeFile(join(cwd, path), content);
    }
    const { stdout } = await promisify(execFile)('kubectl', ['kustomize'], {
      cwd,
      signal,
      maxBuffer: limits.contentBytes,
    });
    return stdout;
  } catch (error) {
    // An exit code means that kustomize ran and refused the bundle. Anything else is worth another try.
    if (!isRecord(error) || typeof error.code !== 'number') throw error;
    throw new InvalidInput(String(error.stderr).replaceAll(cwd, '.').trim(), { cause: error });
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}
