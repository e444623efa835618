import { fieldAt } from '@rukpak/kube';

import { InvalidInput } from '../../failure.js';
import { enforceVersionLimit, type Candidate } from '../../versions/choose.js';

const NAMES_SHOWN = 10;
/** Of one line of an index, or of whatever else must be read as a whole. */
const MAX_PIECE_LENGTH = 4 * 1024 * 1024;

/** The fields of an entry that are kept. */
export const KEPT_FIELDS = ['version', 'urls', 'digest', 'created'];

export interface ChartVersion extends Candidate {
  url?: string;
  /** As `sha256:<hex>`. */
  digest?: string;
}

/** What is kept of an index: a little about each version of the charts that somebody wants. */
export class IndexEntries {
  hasApiVersion = false;
  readonly wanted: ReadonlySet<string>;
  /** Each as one JSON text, which takes a third of the memory, and holds on to nothing of the index. */
  readonly #versions = new Map<string, string[]>();
  readonly #names = new Set<string>();

  constructor(wanted: ReadonlySet<string>) {
    this.wanted = wanted;
  }

  noteChart(name: string): void {
    // The copy lets go of the large text that the name was cut from.
    if (this.#names.size <= NAMES_SHOWN) this.#names.add(structuredClone(name.slice(0, 64)));
  }

  /** As for Helm, an entry without a version is passed over, and does not spoil the others. */
  add(chart: string, entry: unknown): void {
    const text = (...path: (string | number)[]): string | undefined => {
      const value = fieldAt(entry, ...path);
      return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
    };
    const version = text('version');
    if (!version || version.length > 256) return;
    const hex = /^(?:sha256:)?([0-9a-f]{64})$/i.exec(text('digest') ?? '')?.[1];
    const versions = this.#versions.get(chart) ?? [];
    this.#versions.set(chart, versions);
    const created = Date.parse(text('created') ?? '') || 0;
    enforceVersionLimit(
      versions.push(JSON.stringify([version, text('urls', 0) ?? '', hex?.toLowerCase() ?? '', created])),
      `the versions of ${chart}`,
    );
  }

  has(chart: string): boolean {
    return this.#versions.has(chart);
  }

  *versionsOf(chart: string): Generator<ChartVersion> {
    for (const packed of this.#versions.get(chart) ?? []) {
      const [version, url, hex, created] = JSON.parse(packed) as [string, string, string, number];
      yield { version, url, digest: hex ? `sha256:${hex}` : undefined, created };
    }
  }

  describeCharts(): string {
    const names = [...this.#names];
    if (names.length === 0) return 'it lists no chart';
    return `it lists ${names.slice(0, NAMES_SHOWN).join(', ')}${names.length > NAMES_SHOWN ? ' and more' : ''}`;
  }
}

export function enforcePieceLimit(length: number): void {
  if (length > MAX_PIECE_LENGTH)
    throw new InvalidInput('a line or value exceeds the limit of 4 MiB: write the index with "helm repo index"');
}

/** Takes an index in, piece by piece. */
export interface IndexReader {
  write(text: string): void;
  end(): void;
}
