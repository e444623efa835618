import { compareVersionTexts, isRange, isSameRelease, releaseOf, type Release } from '@rukpak/api/internal';

import type { Entry, Hold, Selection } from '../ledger.js';
import type { Run } from '../run.js';

/** What an entry installs. */
export function releaseOfEntry({ selection, inputs, pin }: Entry): Release {
  if (selection) {
    const { template: _template, ...release } = selection;
    return release;
  }
  return inputs && pin ? releaseOf(inputs.template.spec.source, pin.source) : {};
}

/** What the template as it stands has been found to mean. Undefined for a source that its Bundle resolves. */
export function currentSelection({ ledger: { selection }, template }: Run): Selection | undefined {
  return selection?.template === template.hash ? selection : undefined;
}

export function isOfTemplate({ template }: Run, { selection, bundle }: Entry): boolean {
  return selection ? selection.template === template.hash : bundle === template.bundle;
}

/** The newest revision that has not failed. */
export function standingEntry({ ledger }: Run): Entry | undefined {
  return ledger.entries.findLast(({ state }) => state === 'installed' || state === 'applying');
}

/** A hold lasts while its version stands, also through a newer one that fails. */
export function currentHold(run: Run): Hold | undefined {
  const { hold } = run.ledger;
  const stands = hold?.kept.template === run.template.hash && isSameRelease(standingEntry(run)?.selection, hold.kept);
  return stands ? hold : undefined;
}

/** Only the versions of a range have an order. A branch or a tag may go anywhere. */
export function isLower({ deployment }: Run, a: Release, b: Release): boolean {
  return isRange(deployment.spec.template.spec.source) && (compareVersionTexts(a.version, b.version) ?? 0) < 0;
}

/** The version that stands, if the offer would go below it. */
export function floorAbove(run: Run, offer: Release): Selection | undefined {
  const floor = standingEntry(run)?.selection;
  return floor?.template === run.template.hash && isLower(run, offer, floor) ? floor : undefined;
}
