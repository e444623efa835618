/** What is wrong with a patch. The caller adds which patch and object it is. It names fields, never their values. */
export class PatchError extends Error {}
