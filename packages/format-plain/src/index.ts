export { plainFormat } from './format.js';
