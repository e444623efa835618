import type { BundleDeployment } from '@rukpak/api';
import type { LabelSelector } from '@rukpak/core';
import type { Lookups } from '@rukpak/core/internal';
import type { Tracker } from '@rukpak/engine';
import type { Informer } from '@rukpak/kube';
import type { RevisionStore } from '@rukpak/revisions';

import type { BundleCache } from './bundle/cache.js';
import type { ContentStore } from './bundle/content-store.js';
import type { Dependencies } from './deployment/dependencies.js';
import type { Follower } from './deployment/follower.js';
import type { Operators } from './deployment/operators.js';
import type { Environment } from './environment.js';
import type { EventRecorder } from './events.js';
import type { ReferenceWatcher } from './references.js';
import type { StatusWriter } from './status-writer.js';

/** What the two reconcilers work with. */
export interface Runtime extends Environment {
  shard: LabelSelector;
  deployments: Informer<BundleDeployment>;
  bundles: BundleCache;
  content: ContentStore;
  revisions: RevisionStore;
  tracker: Tracker;
  dependencies: Dependencies;
  operators: Operators;
  references: ReferenceWatcher;
  lookups: Lookups;
  follower: Follower;
  status: StatusWriter;
  events: EventRecorder;
}
