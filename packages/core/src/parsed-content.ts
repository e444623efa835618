import type { Files } from './files.js';

/** Hands what `unpack` parsed to the `render` that follows it, for as long as the provisioner holds the content. */
export class ParsedContent<Parsed> {
  readonly #byContent = new WeakMap<Files, Parsed>();

  keep(content: Files, parsed: Parsed): Files {
    this.#byContent.set(content, parsed);
    return content;
  }

  /** Answers once, so that the taker may change the objects, and their memory is freed after the render. */
  take(content: Files): Parsed | undefined {
    const parsed = this.#byContent.get(content);
    this.#byContent.delete(content);
    return parsed;
  }
}
