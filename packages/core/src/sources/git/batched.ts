/** Gathers the calls that are made in one turn of the event loop. `run` gives each of them its result, in order. */
export function batched<Item, Result>(
  run: (items: Item[]) => Promise<(Result | Promise<Result>)[]>,
): (item: Item) => Promise<Result> {
  let open: { items: Item[]; results: ReturnType<typeof run> } | undefined;
  return async (item) => {
    if (!open) {
      const items: Item[] = [];
      const closed = new Promise((resolve) => setImmediate(() => resolve((open = undefined))));
      open = { items, results: closed.then(() => run(items)) };
    }
    const index = open.items.push(item) - 1;
    return (await open.results)[index] as Result | Promise<Result>;
  };
}
