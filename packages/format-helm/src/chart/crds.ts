import { sortedFiles, type Files } from '@rukpak/core';
import type { Manifest } from '@rukpak/kube';

import { readObjects, type Mapping } from '../yaml.js';
import { enabledCharts } from './enabled.js';
import type { Chart } from './tree.js';

const CRD_FILE = /^crds\/.*\.(ya?ml|json)$/is;

/** The objects in the `crds/` directories of a chart and its enabled subcharts. They are not templates. */
export async function readCrds(top: Chart, userValues: Mapping, signal: AbortSignal): Promise<Manifest[]> {
  const crdFiles = (files: Files): Files => new Map([...files].filter(([path]) => CRD_FILE.test(path)));
  const sources = enabledCharts(top, userValues, ({ files }) => crdFiles(files).size > 0).flatMap(({ prefix, files }) =>
    sortedFiles(crdFiles(files)).map(([path, content]): [string, Buffer] => [prefix + path, content]),
  );

  // Helm creates the first of two with one name, and passes over the second.
  const byName = new Map<string, Manifest>();
  for (const manifest of await readObjects(sources, signal)) {
    const { kind, metadata } = manifest.object;
    const key = `${kind}/${metadata.namespace ?? ''}/${metadata.name}`;
    if (!byName.has(key)) byName.set(key, manifest);
  }
  return [...byName.values()];
}
