import { InvalidInput, missingUnder, whyMissing, withMissing, type Files, type Missing } from '@rukpak/core';

import { decodeText } from '../text.js';
import type { ValuesLayer } from '../values.js';

/** Helm passes over a name in `charts/` that starts with `_`, so no template sees these, in an earlier release either. */
const SET_ASIDE = 'charts/_values/';
const MAX_SET_ASIDE_BYTES = 4 * 1024 * 1024;
const NAMES_SHOWN = 8;

export function mayHoldValues(path: string): boolean {
  return /\.(ya?ml|json)$|values[^/]*$/i.test(path) && !/^(templates|crds|charts)\/|\\/.test(path);
}

/**
 * What `.helmignore` excludes and a deployment may yet name in `valuesFiles`, at the paths where it is stored.
 * Content is unpacked before any config is known.
 */
export function setAsideValues(all: Files, loaded: Files): Files {
  const kept = new Map<string, Buffer>();
  const missing: Missing[] = missingUnder(all).flatMap(({ path, why }) =>
    mayHoldValues(path) ? { path: SET_ASIDE + path, why } : [],
  );
  const excluded = [...all].filter(([path]) => !loaded.has(path) && mayHoldValues(path));
  let bytes = 0;
  for (const [path, content] of excluded.sort(([, a], [, b]) => a.length - b.length)) {
    if ((bytes += content.length) <= MAX_SET_ASIDE_BYTES) kept.set(SET_ASIDE + path, content);
    else
      missing.push({
        path: SET_ASIDE + path,
        why: 'only 4 MiB of what .helmignore excludes is kept, so take it out there',
      });
  }
  return withMissing(kept, missing);
}

export function withoutSetAside(chart: Files): Files {
  return new Map([...chart].filter(([path]) => !path.startsWith(SET_ASIDE)));
}

/** `chart` is the stored content, relative to the chart's directory. */
export function valuesFileLayers(chart: Files, paths: readonly string[]): ValuesLayer[] {
  return paths.map((path, index) => {
    const content = chart.get(path) ?? chart.get(SET_ASIDE + path);
    if (content) return { origin: path, text: decodeText(content), fromSecret: false };
    const why = whyMissing(chart, SET_ASIDE + path);
    const problem = why ? `is not stored: ${why}` : absence(chart);
    throw new InvalidInput(`spec.config.valuesFiles[${index}]: ${JSON.stringify(path)} ${problem}`);
  });
}

/** Helm accepts an empty file, but it is often what a failed command left, and every value then goes back to its default. */
export function emptyValuesWarnings(layers: readonly ValuesLayer[], paths: readonly string[] = []): string[] {
  return layers.flatMap(({ origin, text }) => (text === '' && paths.includes(origin) ? `${origin} is empty` : []));
}

function absence(chart: Files): string {
  const names = [...chart.keys()]
    .map((path) => (path.startsWith(SET_ASIDE) ? path.slice(SET_ASIDE.length) : path))
    .filter((path) => mayHoldValues(path) && !/^(Chart\.yaml|requirements\.yaml|values\.schema\.json)$/.test(path))
    .sort();
  const found = [...names.slice(0, NAMES_SHOWN), ...(names.length > NAMES_SHOWN ? ['...'] : [])].join(', ');
  return `is not in the chart, which has ${found || 'no values files'}: give a path from the directory of Chart.yaml, and not through a link to a directory that .helmignore excludes`;
}
