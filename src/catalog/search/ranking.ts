/** Yields slots from the highest score down, ties by slot. Only what is taken gets sorted. Reorders `slots`. */
export function* bestFirst(slots: number[], scores: ArrayLike<number>): Generator<number, void> {
  const precedes = (a: number, b: number): boolean => ((scores[a] ?? 0) - (scores[b] ?? 0) || b - a) > 0;
  let size = slots.length;

  function sink(slot: number, at: number): void {
    for (let child = 2 * at + 1; child < size; at = child, child = 2 * at + 1) {
      if (child + 1 < size && precedes(slots[child + 1] ?? 0, slots[child] ?? 0)) child++;
      if (!precedes(slots[child] ?? 0, slot)) break;
      slots[at] = slots[child] ?? 0;
    }
    slots[at] = slot;
  }

  for (let at = (size >> 1) - 1; at >= 0; at--) sink(slots[at] ?? 0, at);
  while (size > 0) {
    yield slots[0] ?? 0;
    sink(slots[--size] ?? 0, 0);
  }
}

/** The next few values. The iterator stays open. */
export function take<Value>(values: Iterator<Value, void>, count: number): Value[] {
  const taken: Value[] = [];
  while (taken.length < count) {
    const next = values.next();
    if (next.done) break;
    taken.push(next.value);
  }
  return taken;
}
