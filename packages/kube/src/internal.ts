export { hasStandInName } from './manifests/generated-name.js';
export { decode } from './manifests/source-text.js';
export { systemAuthorities } from './network/authorities.js';
export { isLoopback, proxyFor } from './network/proxy.js';
export { dispatcherFor } from './network/route.js';
export { dropUnknownFields } from './unknown-fields.js';
export { withRulesToGrant } from './missing-rights.js';
