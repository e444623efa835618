import { whyMissing, type Files } from '@rukpak/core';

import { isInside, KUSTOMIZATION_NAMES, kustomizationsIn, leavesBundle, pathFrom } from '../layout.js';

/** kustomize fetches these whatever the bundle holds. */
const URL = /^(git::|https?:|[a-z][a-z\d+.-]*:\/\/)/i;
/** These it clones, unless they name a file: `git@host:org/repo` and `github.com/org/repo`. */
const CLONED = /^([a-z][a-z\d-]*@[^/:]*[/:]|github\.com[/:])/i;
/** Earlier versions of kustomize cloned these too, so that is what their author means. */
const HOST_AND_PATH = /^([a-z\d-]+\.)+[a-z]{2,}[/:].*(\/\/|\.git|\?(ref|version)=)|^(gitlab\.com|bitbucket\.org)\//i;
const LONGEST_SHOWN = 200;

export type Located = { found: 'file' | 'directory'; path: string } | { found: 'nothing'; problem: string };

/** What a kustomization in `directory` means by `text`. A directory counts only if it has a kustomization. */
export function locate(files: Files, directory: string, text: string): Located {
  const refused = (problem: string): Located => ({ found: 'nothing', problem: `${shown(text)} ${problem}` });
  const remote = (): Located =>
    refused('is remote, and a build fetches nothing: copy it into the repository, or add it as a git submodule');

  if (URL.test(text)) return remote();
  if (/\p{Cc}/u.test(text))
    return { found: 'nothing', problem: 'is neither a path nor valid YAML: check its indentation' };
  if (text.startsWith('/')) return refused('is an absolute path, which leaves the bundle: make it relative');
  const path = pathFrom(directory, text);
  if (leavesBundle(path)) {
    return refused(
      'leaves the bundle: make the whole repository the bundle (remove git.directory), and name the directory to build in spec.config.path (--path for rukpakctl)',
    );
  }
  if (files.has(path)) return { found: 'file', path };
  if (CLONED.test(text)) return remote();
  if (kustomizationsIn(files, path).length > 0) return { found: 'directory', path };
  const why = [path, ...KUSTOMIZATION_NAMES.map((name) => pathFrom(path, name))]
    .map((lost) => whyMissing(files, lost))
    .find(Boolean);
  if (why) return refused(`cannot be read: ${why}`);
  return HOST_AND_PATH.test(text) ? remote() : refused(explainAbsence(files, path));
}

function explainAbsence(files: Files, path: string): string {
  const lowerCase = path.toLowerCase();
  let hasOtherCase = false;
  for (const other of files.keys()) {
    if (isInside(path, other)) return 'is a directory without a kustomization.yaml: add one, or list its files';
    hasOtherCase ||= other.toLowerCase() === lowerCase || isInside(lowerCase, other.toLowerCase());
  }
  if (hasOtherCase) return 'differs in upper and lower case from what the bundle has: spell them alike';
  if (path.includes('\\')) return 'has a backslash: separate directories with "/"';
  return `is not in the bundle, which has no ${shown(path)}: correct the path, or commit the file`;
}

/** A URL's login and query may hold a token. */
function shown(text: string): string {
  const bare = text
    .replace(/(?<=:\/\/)[^/]*@/, '')
    .replace(/^[^/@:]*:[^/@]*@/, '')
    .replace(/\?(?!ref=[^&]*$).*/s, '?...');
  return JSON.stringify(bare.length > LONGEST_SHOWN ? `${bare.slice(0, LONGEST_SHOWN)}...` : bare);
}
