import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import type { Database } from '../../db/database.ts';
import { findProducts } from '../product-store.ts';
import type { Product } from '../product.ts';
import type { Pace } from '../../pace.ts';
import { bestFirst, take } from './ranking.ts';
import { Refresher } from './refresher.ts';
import { findEmbeddings, saveEmbedding } from './search-store.ts';
import type { Snapshot } from './snapshot.ts';
import { agreement, cosine, decodeVector, encodeVector, SKETCH_WORDS, sketchOf } from './vectors.ts';

const TEXTS_AT_ONCE = 32;
const MAX_TEXT_LENGTH = 1000;
const COMPARED_EXACTLY = 200;
const MIN_COSINE = 0.35;
const QUERY_TIMEOUT_MS = 1000;
const REST_AFTER_FAILURE_MS = 30_000;

export interface Embedder {
  model: string;
  /** One vector for each text, in order. Rejects when the endpoint fails, or on the signal. */
  embed(texts: string[], signal: AbortSignal): Promise<Float32Array[]>;
}

interface Sketches {
  snapshot: Snapshot;
  bits: Int32Array;
  isReady: Uint8Array;
}

/** Finds listings by meaning. Vectors stay in the database: memory holds 64 bytes a listing, to choose which to read. */
export class Meanings {
  private readonly stopping = new AbortController();
  private readonly queries = new LRUCache<string, Int8Array>({ max: 1000 });
  private readonly embedding: Refresher;
  private wanted: Snapshot | undefined;
  private finished: Snapshot | undefined;
  private sketches: Sketches | undefined;
  private restUntil = 0;

  constructor(
    private readonly database: Database,
    private readonly embedder: Embedder,
    private readonly log: Logger,
  ) {
    this.embedding = new Refresher(
      (pace) => this.embedCatalog(pace),
      (error) => this.rest(error),
    );
  }

  /** Embeds, in the background, the listings that are new or changed. */
  async follow(snapshot: Snapshot): Promise<void> {
    this.wanted = snapshot;
    if (snapshot !== this.finished && Date.now() >= this.restUntil) await this.embedding.run();
  }

  /** The cosines of the near listings, by slot. Nothing while the endpoint fails or no listing is embedded yet. */
  async near(
    snapshot: Snapshot,
    query: string,
    isWanted: (slot: number) => boolean,
  ): Promise<Map<number, number> | undefined> {
    const { sketches } = this;
    const vector = sketches?.isReady.includes(1) ? await this.vectorOf(query) : undefined;
    if (!vector || sketches?.snapshot !== snapshot) return undefined;

    const sketch = sketchOf(vector);
    const agreements = new Uint16Array(snapshot.entries.length);
    const slots: number[] = [];
    for (let slot = 0; slot < agreements.length; slot++) {
      if (!sketches.isReady[slot] || !isWanted(slot)) continue;
      agreements[slot] = agreement(sketch, sketches.bits, slot);
      slots.push(slot);
    }
    const ids = take(bestFirst(slots, agreements), COMPARED_EXACTLY).map(
      (slot) => snapshot.entries[slot]?.id ?? '',
    );
    const near = new Map<number, number>();
    for (const [id, stored] of await findEmbeddings(this.database.read, ids)) {
      const similarity = cosine(vector, decodeVector(stored.vector));
      if (similarity >= MIN_COSINE) near.set(snapshot.slots.get(id) ?? 0, similarity);
    }
    return near;
  }

  async close(): Promise<void> {
    const stopped = this.embedding.stop();
    this.stopping.abort();
    await stopped;
  }

  private async vectorOf(query: string): Promise<Int8Array | undefined> {
    if (this.queries.has(query) || Date.now() < this.restUntil) return this.queries.get(query);
    try {
      const [vector] = await this.embedder.embed([query], AbortSignal.timeout(QUERY_TIMEOUT_MS));
      if (vector) this.queries.set(query, decodeVector(encodeVector(vector)));
    } catch (error) {
      this.rest(error);
    }
    return this.queries.get(query);
  }

  private rest(err: unknown): void {
    this.restUntil = Date.now() + REST_AFTER_FAILURE_MS;
    this.log.warn({ err }, 'could not embed: search goes by text alone for now');
  }

  private async embedCatalog(pace: Pace): Promise<void> {
    const snapshot = this.wanted;
    if (!snapshot) return;
    const { entries } = snapshot;
    if (this.sketches?.snapshot !== snapshot) {
      this.sketches = {
        snapshot,
        bits: new Int32Array(entries.length * SKETCH_WORDS),
        isReady: new Uint8Array(entries.length),
      };
    }
    const { bits, isReady } = this.sketches;
    const ids = entries.filter(({ offers }, slot) => offers.length > 0 && !isReady[slot]).map(({ id }) => id);
    for (let from = 0; from < ids.length; from += TEXTS_AT_ONCE) {
      if (snapshot !== this.wanted) return;
      for (const [id, vector] of await this.vectorsOf(ids.slice(from, from + TEXTS_AT_ONCE))) {
        const slot = snapshot.slots.get(id) ?? 0;
        bits.set(sketchOf(decodeVector(vector)), slot * SKETCH_WORDS);
        isReady[slot] = 1;
      }
      await pace();
    }
    this.finished = snapshot;
  }

  /** From the database, where the model and the text are still the same, and otherwise from the endpoint. */
  private async vectorsOf(ids: string[]): Promise<Map<string, string>> {
    const stored = await findEmbeddings(this.database.read, ids);
    const changed = [...(await findProducts(this.database.read, ids)).values()]
      .map((product) => {
        const text = textOf(product);
        const fingerprint = createHash('sha256').update(`${this.embedder.model}\n${text}`).digest('base64');
        return { listing_id: product.id, text, fingerprint };
      })
      .filter(({ listing_id, fingerprint }) => stored.get(listing_id)?.fingerprint !== fingerprint);
    if (changed.length > 0) {
      const vectors = await this.embedder.embed(
        changed.map(({ text }) => text),
        this.stopping.signal,
      );
      await this.database.transaction(async (sql) => {
        for (const [at, listing] of changed.entries()) {
          const embedding = { ...listing, vector: encodeVector(vectors[at] ?? new Float32Array()) };
          await saveEmbedding(sql, embedding);
          stored.set(listing.listing_id, embedding);
        }
      });
    }
    return new Map([...stored].map(([id, { vector }]) => [id, vector]));
  }
}

function textOf({ title, brand, category, description }: Product): string {
  const text = [title, brand, category, description].filter(Boolean).join('\n');
  return text.slice(0, MAX_TEXT_LENGTH).replace(/\p{Cs}$/u, '');
}
