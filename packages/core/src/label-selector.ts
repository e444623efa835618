export interface LabelSelector {
  /** The labels that it looks at. */
  keys: string[];
  matches(labels: Record<string, string> | undefined): boolean;
}

const REQUIREMENT =
  /^(?<absent>!)?\s*(?<key>[\w./-]+)(?:\s*(?<operator>==?|!=)\s*(?<value>[\w.-]*)|\s+(?<set>in|notin)\s*\((?<values>[\w.,\s-]*)\))?$/;

/** Reads kubectl's selector syntax. The empty selector matches everything. */
export function parseLabelSelector(text: string): LabelSelector {
  const parts = text.trim() === '' ? [] : text.split(/,(?![^(]*\))/);
  const requirements = parts.map((part) => {
    const { absent, key, operator, value, set, values } = REQUIREMENT.exec(part.trim())?.groups ?? {};
    if (!key || (absent && (operator || set))) {
      throw new Error(`"${part.trim()}" is not a label requirement: write it like shard=a, shard in (a,b) or !shard`);
    }
    const accepted = operator ? [value] : values?.split(',').map((item) => item.trim());
    return { key, accepted, negated: Boolean(absent) || operator === '!=' || set === 'notin' };
  });
  return {
    keys: [...new Set(requirements.map(({ key }) => key))],
    matches: (labels = {}) =>
      requirements.every(
        ({ key, accepted, negated }) =>
          (Object.hasOwn(labels, key) && (accepted?.includes(labels[key]) ?? true)) !== negated,
      ),
  };
}
