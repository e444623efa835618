import { InvalidInput } from '@rukpak/core';
import { summarize } from '@rukpak/kube';
import { distance } from 'fastest-levenshtein';

import type { Catalog, CatalogPackage, Channel } from './model.js';

const NAMES_SHOWN = 5;
/** A template has a schema that readers pass over, so it looks like an empty catalog. */
export const RENDER_FIRST = 'If it is a catalog template, render it with "opm alpha render-template"';

export function packageOf({ packages, problems }: Catalog, name: string): CatalogPackage {
  const found = packages.get(name);
  if (!found) {
    const unread = problems.length > 0 ? `. It may be in a file that cannot be read:\n${summarize(problems)}` : '';
    const template = packages.size === 0 && !unread ? `. ${RENDER_FIRST}` : '';
    throw new InvalidInput(
      `the catalog has no package "${name}": ${suggest(name, [...packages.keys()])}${unread}${template}`,
    );
  }
  if (found.problems.length === 0) return found;
  throw new InvalidInput(`the package ${name} is broken in the catalog: ${summarize(found.problems)}`);
}

/** Without a name, the default one. */
export function channelOf({ name: owner, channels, defaultChannel }: CatalogPackage, name?: string): Channel {
  const found = channels.get(name || (defaultChannel ?? ''));
  if (found) return found;
  const choices = suggest(name || (defaultChannel ?? ''), [...channels.keys()]);
  if (name) throw new InvalidInput(`the package ${owner} has no channel "${name}": ${choices}`);
  const fault = defaultChannel ? `its default channel "${defaultChannel}" does not exist` : 'it has no default channel';
  throw new InvalidInput(`name a channel of the package ${owner}, because ${fault}: ${choices}`);
}

function suggest(wrong: string, names: readonly string[]): string {
  if (names.length === 0) return 'it has none at all';
  const wanted = wrong.toLowerCase();
  // People leave out a suffix such as -operator more often than they mistype.
  const farness = (name: string): number =>
    name.toLowerCase().includes(wanted) ? 1 : distance(wanted, name.toLowerCase());
  const nearest = names.toSorted((a, b) => farness(a) - farness(b) || a.length - b.length || a.localeCompare(b, 'en'));
  return `${names.length > NAMES_SHOWN ? 'the nearest are' : 'it has'} ${nearest.slice(0, NAMES_SHOWN).join(', ')}`;
}
