export { registryFormat } from './format.js';
