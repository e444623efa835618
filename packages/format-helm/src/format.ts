import type { Format } from '@rukpak/core';

import { chartNeeds } from './chart/source-chart.js';
import { unpackChart } from './chart/unpack.js';
import { resolveDependencies } from './dependencies/resolve.js';
import { HELM_FLAGS } from './flags.js';
import type { ReleaseMemo } from './release/memo.js';
import { recordPatches } from './release/patched.js';
import { forgetRelease, recordRevision } from './release/record.js';
import { chartPrerequisites, renderChart } from './render.js';
import { resolveValues, type HelmConfig } from './values.js';

export const helmFormat: Format<HelmConfig, ReleaseMemo> = {
  name: 'helm+v3',
  flags: HELM_FLAGS,
  needs: chartNeeds,
  complete: resolveDependencies,
  checksMissing: true,
  unpack: (files, { limits }) => unpackChart(files, limits),
  resolveConfig: resolveValues,
  prerequisites: chartPrerequisites,
  render: renderChart,
  afterPatches: recordPatches,
  record: recordRevision,
  forget: forgetRelease,
};
