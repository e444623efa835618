import { isUnpacked } from '@rukpak/core';
import { pinnedTemplate } from '@rukpak/revisions';

import type { Performers } from '../context.js';
import { deleteFailingBundles, ensureBundle } from '../generated-bundles.js';

export const sourceActions: Performers<'lookUp' | 'forgetFailures' | 'ensureBundle'> = {
  lookUp: async ({ runtime, deployment }, request) => runtime.follower.watch(deployment, request),

  async forgetFailures({ runtime, deployment, memory }) {
    memory.render = undefined;
    await deleteFailingBundles(runtime, deployment.metadata.name);
  },

  async ensureBundle({ runtime, deployment }, { selection }) {
    const bundle = await ensureBundle(runtime, deployment, pinnedTemplate(deployment.spec.template, selection));
    return { bundle, unpacked: isUnpacked(bundle) };
  },
};
