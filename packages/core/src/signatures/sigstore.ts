// For the script that holds real keyless signatures against these. Apart from `internal`, which is always loaded.
export type { Outcome } from './outcome.js';
export { verifyBundle, verifyEnvelope } from './sigstore-bundle.js';
export { verifySimpleSigning } from './simple-signing.js';
