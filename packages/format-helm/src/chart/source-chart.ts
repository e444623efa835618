import { isStray, missingUnder, withMissing, type Files, type Missing, type Needs } from '@rukpak/core';

import { helmignoreOf } from './helmignore.js';
import { chartRoot } from './tree.js';
import { mayHoldValues } from './values-files.js';

/** A chart as its source gave it. Paths are relative to the chart. */
export interface SourceChart {
  /** Absent if the chart is the bundle's root. */
  directory?: string;
  /** All of them, with the record of what is missing. */
  files: Files;
  /** Those that Helm loads. */
  loaded: Files;
  /** What Helm would load, but the source could not give. */
  lacking: Missing[];
}

export function sourceChart(fetched: Files): SourceChart {
  const root = chartRoot(withoutStrays(fetched));
  const ignores = helmignoreOf(root);
  const isLoaded = (path: string): boolean => !ignores(path) && !/^charts\/[_.]/.test(path);
  return {
    ...root,
    loaded: new Map([...root.files].filter(([path]) => !ignores(path))),
    // Whether it would have been a file or a directory is not known.
    lacking: missingUnder(root.files)
      .filter(({ path }) => isLoaded(path) && isLoaded(`${path}/`) && !isStray(path))
      .map(({ path, why }) => ({ path, why: `${why}. If the chart does not use it, list it in .helmignore` })),
  };
}

/** Undefined until it is clear where the chart is. */
export function chartNeeds(fetched: Files): Needs | undefined {
  const root = chartRoot(withoutStrays(fetched));
  if (!root.files.has('Chart.yaml')) return undefined;
  const ignores = helmignoreOf(root);
  const prefix = root.directory === undefined ? '' : `${root.directory}/`;
  return (whole, isDirectory) => {
    if (!whole.startsWith(prefix)) return false;
    const path = whole.slice(prefix.length);
    return isDirectory ? !ignores(`${path}/`) : !ignores(path) || mayHoldValues(path);
  };
}

/**
 * An editor's or an archiver's leftovers would hide a chart if beside its directory, and be installed if among its
 * templates. Elsewhere they stay, as a chart's data files can have any name.
 */
export function withoutStrays(files: Files): Files {
  const harmful = /^[^/]+$|^(\.|__MACOSX\/)|(^|\/)(\._[^/]*$|templates\/|crds\/)/;
  const kept = new Map([...files].filter(([path]) => !(isStray(path) && harmful.test(path))));
  return withMissing(kept, missingUnder(files));
}
