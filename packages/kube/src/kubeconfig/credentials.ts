export interface Credentials {
  /** The value of the Authorization header. */
  authorization?: string;
  /** PEM. */
  ca?: string;
  cert?: string;
  key?: string;
  /** When they stop being valid, in milliseconds since the epoch, if that is known. */
  expiresAt?: number;
}
