import { ensureDependencies } from './npm.mjs';

ensureDependencies();
