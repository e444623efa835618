export { dropStrayFields } from './converted-fields.js';
export { withoutLogin } from './sources/credentials.js';
export { Lookups } from './sources/lookups.js';
export type { Offer } from './sources/source.js';
export { lookUp } from './sources/steps.js';
export { parseRange } from './versions/range.js';
