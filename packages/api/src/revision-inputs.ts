import type { BundleDeploymentSpec } from './types.js';

/** The fields of a spec that decide what a revision holds. A change to one is an upgrade, and a rollback restores them. */
export type RevisionInputs = Pick<BundleDeploymentSpec, 'template' | 'config' | 'patches' | 'syncWaves'>;

/** Every field is present, if only as undefined, so that spreading the result over a spec also unsets. */
export function revisionInputsOf({ template, config, patches, syncWaves }: RevisionInputs): RevisionInputs {
  return { template, config, patches: patches?.length ? patches : undefined, syncWaves };
}
