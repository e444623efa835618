// Helm's ranges. These patterns have no backslash, so that they mean the same to CEL and to JavaScript.
const PART = '([0-9]+|[xX*])';
const IDENTIFIERS = '[0-9A-Za-z-]+([.][0-9A-Za-z-]+)*';
const BOUND = `v?${PART}([.]${PART}){0,2}(-${IDENTIFIERS})?([+]${IDENTIFIERS})?`;
const COMPARISON = `(((!=|>=|=>|<=|=<|~>|[=<>~^]) *)?${BOUND}|${BOUND} +- +${BOUND})`;
const ALL_OF = ` *${COMPARISON}(( +| *, *)${COMPARISON})* *`;

export const RANGE_PATTERN = `^${ALL_OF}([|][|]${ALL_OF})*$`;
