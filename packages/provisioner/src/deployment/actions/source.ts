import { isUnpacked } from '@rukpak/core';
import { pinnedTemplate } from '@rukpak/revisions';

import type { Performers } from '../context.js';
import { deleteFailingBundles, ensureBundle } from '../generated-bundles.js';
import { siteOf } from './operators.js';

export const sourceActions: Performers<'lookUp' | 'forgetFailures' | 'ensureBundle'> = {
  async lookUp(context, request) {
    const { runtime, deployment } = context;
    const isCatalog = deployment.spec.template.spec.source.type === 'catalog' && runtime.catalogs;
    const site = isCatalog ? { ...(await siteOf(context)), catalogDigest: request.catalogDigest } : undefined;
    return runtime.follower.watch(deployment, { ...request, site });
  },

  async forgetFailures({ runtime, deployment, memory }) {
    memory.render = undefined;
    await deleteFailingBundles(runtime, deployment.metadata.name);
  },

  async ensureBundle({ runtime, deployment }, { selection }) {
    const bundle = await ensureBundle(runtime, deployment, pinnedTemplate(deployment.spec.template, selection));
    return { bundle, unpacked: isUnpacked(bundle) };
  },
};
