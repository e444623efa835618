/** A fault in a YAML or JSON file. It never quotes the source, which may hold a secret. */
export class ManifestError extends Error {
  constructor(
    readonly file: string,
    readonly line: number,
    readonly problem: string,
  ) {
    super(`${file}:${line}: ${problem}`);
  }
}
