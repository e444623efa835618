export interface Finding {
  /** Only `failed` fails the command. */
  result: 'ok' | 'warning' | 'failed';
  subject: string;
  message: string;
}
