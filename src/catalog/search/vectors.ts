/** One byte a dimension, scaled to the largest. A cosine hardly changes, and the stored text is a fifth as long. */
export function encodeVector(vector: Float32Array): string {
  const largest = vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
  return Buffer.from(Int8Array.from(vector, (value) => Math.round((value / largest) * 127)).buffer).toString(
    'base64',
  );
}

export function decodeVector(text: string): Int8Array {
  const bytes = Buffer.from(text, 'base64');
  return new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Zero for vectors of different lengths, which no one model gives. */
export function cosine(a: Int8Array, b: Int8Array): number {
  if (a.length !== b.length) return 0;
  let [product, squaresOfA, squaresOfB] = [0, 0, 0];
  for (let at = 0; at < a.length; at++) {
    const x = a[at] ?? 0;
    const y = b[at] ?? 0;
    product += x * y;
    squaresOfA += x * x;
    squaresOfB += y * y;
  }
  return product / (Math.sqrt(squaresOfA * squaresOfB) || 1);
}

export const SKETCH_WORDS = 16;

/** The signs of a vector folded to 512 dimensions. Near vectors differ in few of these bits. */
export function sketchOf(vector: Int8Array): Int32Array {
  const folded = new Int32Array(SKETCH_WORDS * 32);
  vector.forEach((value, at) => (folded[at % folded.length] = (folded[at % folded.length] ?? 0) + value));
  const sketch = new Int32Array(SKETCH_WORDS);
  folded.forEach(
    (value, at) => (sketch[at >> 5] = (sketch[at >> 5] ?? 0) | (Number(value > 0) << (at & 31))),
  );
  return sketch;
}

/** How many bits of a sketch equal those of the one at a slot. */
export function agreement(sketch: Int32Array, sketches: Int32Array, slot: number): number {
  let count = 0;
  for (let word = 0; word < SKETCH_WORDS; word++) {
    let bits = ~((sketch[word] ?? 0) ^ (sketches[slot * SKETCH_WORDS + word] ?? 0));
    // Counts the set bits of pairs, then of nibbles, then of bytes.
    bits -= (bits >>> 1) & 0x55555555;
    bits = (bits & 0x33333333) + ((bits >>> 2) & 0x33333333);
    count += Math.imul((bits + (bits >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
  }
  return count;
}
