import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Keeps bulky values in a scratch file, so that memory does not grow with the length of descriptions. */
export class Shelf<Value> {
  private readonly descriptor: number;
  private readonly offsets = [0];

  constructor() {
    const path = join(tmpdir(), `evertill-${randomUUID()}`);
    this.descriptor = openSync(path, 'wx+', 0o600);
    // Without a name, the file goes when the process does, however that ends.
    unlinkSync(path);
  }

  /** Returns the value's slot. */
  put(value: Value): number {
    const bytes = Buffer.from(JSON.stringify(value));
    const slot = this.offsets.length - 1;
    writeFileSync(this.descriptor, bytes);
    this.offsets.push((this.offsets[slot] ?? 0) + bytes.length);
    return slot;
  }

  get(slot: number): Value {
    const [start = 0, end = 0] = this.offsets.slice(slot, slot + 2);
    const bytes = Buffer.allocUnsafe(end - start);
    const length = readSync(this.descriptor, bytes, 0, bytes.length, start);
    return JSON.parse(bytes.toString('utf8', 0, length)) as Value;
  }

  close(): void {
    closeSync(this.descriptor);
  }
}
