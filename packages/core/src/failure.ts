/**
 * Input that stays wrong until somebody changes it: bad content, bad config, a limit passed. It is retried only
 * seldom, unlike every other error. The message names the file or field and the remedy, and never a secret's value.
 */
export class InvalidInput extends Error {}
