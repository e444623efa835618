/** Undoes steps in the reverse of the order in which they were added. */
export class Teardown {
  readonly #steps: (() => unknown)[] = [];
  #running: Promise<void> = Promise.resolve();

  add(step: () => unknown): void {
    this.#steps.push(step);
  }

  /** Runs every step once, even if one fails or this is called twice. */
  run(): Promise<void> {
    const drain = async (): Promise<void> => {
      const failures: unknown[] = [];
      for (let step = this.#steps.pop(); step; step = this.#steps.pop()) {
        try {
          await step();
        } catch (error) {
          failures.push(error);
        }
      }
      if (failures.length > 0) throw failures[0];
    };
    return (this.#running = this.#running.then(drain, drain));
  }
}
