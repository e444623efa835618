import { Failure } from '@rukpak/kube';

/** Input that stays wrong until somebody changes it: bad content, bad config, a limit passed. */
export class InvalidInput extends Failure {
  constructor(message?: string, options?: ErrorOptions) {
    super('InvalidInput', message, options);
  }
}
