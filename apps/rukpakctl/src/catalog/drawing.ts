import { table } from '../output/table.js';
import { paint, printable } from '../terminal.js';
import type { ChannelReport, EntryReport, PackageReport } from './reports.js';

export function packageLines({ name, defaultChannel, deprecated, channels }: PackageReport): string[] {
  return [
    paint('bold', `Package ${printable(name)}`),
    ...deprecationLines(deprecated),
    ...channels.flatMap((channel) => ['', ...channelLines(channel, channel.name === defaultChannel)]),
  ];
}

/** The head is at the top. A line joins each entry to the one below it if it replaces that one. */
function channelLines({ name, deprecated, problem, entries }: ChannelReport, isDefault: boolean): string[] {
  const rows = entries.flatMap((entry, index) => {
    const below = entries[index + 1];
    const row = [`  * ${entry.version}`, notesOn(entry, index === 0)];
    return below ? [row, [entry.replaces === below.version ? '  |' : '  :']] : [row];
  });
  return [
    paint('bold', `Channel ${printable(name)}${isDefault ? ' (default)' : ''}`),
    ...deprecationLines(deprecated),
    ...(problem ? [`  ${paint('red', printable(problem))}`] : table(rows)),
  ];
}

function notesOn(
  { replaces, skips = [], skipRange, skipRangeInvalid, skipped, deprecated, requires = [] }: EntryReport,
  isHead: boolean,
): string {
  return [
    isHead && 'head',
    replaces && `replaces ${replaces}`,
    skips.length > 0 && `skips ${skips.join(', ')}`,
    skipRange && `skipRange ${skipRange}${skipRangeInvalid ? ' (not valid, so it matches nothing)' : ''}`,
    skipped && 'skipped',
    ...requires.map((requirement) => `needs ${requirement}`),
    deprecated !== undefined && `deprecated${deprecated && `: ${deprecated}`}`,
  ]
    .filter(Boolean)
    .join('; ');
}

function deprecationLines(message: string | undefined): string[] {
  return message === undefined ? [] : [`  ${paint('yellow', 'deprecated:')} ${printable(message)}`];
}
