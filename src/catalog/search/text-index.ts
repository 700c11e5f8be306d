import type { Pace } from '../../pace.ts';
import { type Guess, Spelling } from './spelling.ts';
import { codeOf, wordsOf } from './words.ts';

/** Where a word stands. A later field counts for more. */
export const Field = { description: 0, variant: 1, label: 2, title: 3 } as const;
export type Field = (typeof Field)[keyof typeof Field];

const FIELD_WEIGHTS = [1, 2, 2.5, 4];
/** Descriptions and option values say little about whether two listings are alike. */
const LIKENESS_WEIGHTS = [0, 0, 0.7, 1];
const MAX_POSTINGS_COMPARED = 2000;
const MAX_QUERY_WORDS = 16;
const FILLER = new Set(wordsOf('a an and any for i in is me my of on or please some that the to with'));
const NO_POSTINGS = new Int32Array();

// A posting is a listing's slot with the field in its two low bits.
const slotIn = (posting: number): number => posting >> 2;
const fieldIn = (posting: number): number => posting & 3;
const likenessWeightOf = (posting: number): number => LIKENESS_WEIGHTS[fieldIn(posting)] ?? 0;

/** The inverse document frequency of BM25, which is never zero. */
function rarityOf(count: number, size: number): number {
  return Math.log((size + 1) / (Math.min(count, size) + 0.5));
}

export interface TextMatch {
  /** By slot, and zero where there is no match. */
  scores: Float32Array;
  /** No listing has all of the words, so these are the listings that have some. */
  isPartial: boolean;
}

export class TextIndexBuilder {
  private readonly postings = new Map<string, number[]>();
  private total = 0;

  add(slot: number, field: Field, words: readonly string[]): void {
    for (const word of words) {
      let list = this.postings.get(word);
      // A copy, as a slice of a string would keep its whole description in memory.
      if (!list) this.postings.set(Buffer.from(word).toString(), (list = []));
      const last = list[list.length - 1];
      if (last !== undefined && slotIn(last) === slot) {
        list[list.length - 1] = Math.max(last, slot * 4 + field);
      } else {
        list.push(slot * 4 + field);
        this.total++;
      }
    }
  }

  async finish(size: number, pace: Pace): Promise<TextIndex> {
    const packed = new Int32Array(this.total);
    const starts = new Int32Array(this.postings.size + 1);
    const numbers = new Map<string, number>();
    const spelling = new Spelling();
    const squares = new Float32Array(size);
    let end = 0;
    for (const [word, list] of this.postings) {
      packed.set(list, end);
      numbers.set(word, numbers.size);
      starts[numbers.size] = end += list.length;
      spelling.learn(word);
      const rarity = rarityOf(list.length, size);
      for (const posting of list)
        squares[slotIn(posting)] =
          (squares[slotIn(posting)] ?? 0) + (rarity * likenessWeightOf(posting)) ** 2;
      if (list.length > 1000 || numbers.size % 64 === 0) await pace();
    }
    return new TextIndex(size, numbers, starts, packed, squares, spelling);
  }
}

/** An inverted index in flat arrays, so that a word which every listing has still costs under a millisecond. */
export class TextIndex {
  constructor(
    private readonly size: number,
    private readonly numbers: ReadonlyMap<string, number>,
    private readonly starts: Int32Array,
    private readonly packed: Int32Array,
    /** By slot, the squared length of its TF-IDF vector. */
    private readonly squares: Float32Array,
    private readonly spelling: Spelling,
  ) {}

  private postingsOf(word: string): Int32Array {
    const number = this.numbers.get(word);
    return number === undefined
      ? NO_POSTINGS
      : this.packed.subarray(this.starts[number], this.starts[number + 1]);
  }

  /** Reports, word by word, the terms of the TF-IDF cosine between this listing and each other one. */
  compare(slot: number, words: readonly string[], add: (other: number, term: number) => void): void {
    for (const word of new Set(words)) {
      const postings = this.postingsOf(word);
      const at = Math.max(postings.indexOf(slot * 4 + Field.title), postings.indexOf(slot * 4 + Field.label));
      const weight = rarityOf(postings.length, this.size) ** 2 * likenessWeightOf(postings[at] ?? 0);
      // A word that thousands share tells little, so only the nearest in the catalog's order are compared.
      const from = Math.max(0, at - MAX_POSTINGS_COMPARED / 2);
      for (const posting of postings.subarray(from, from + MAX_POSTINGS_COMPARED)) {
        const other = slotIn(posting);
        const product = weight * likenessWeightOf(posting);
        if (product === 0 || other === slot) continue;
        const lengths = Math.sqrt((this.squares[slot] ?? 1) * (this.squares[other] ?? 1));
        add(other, product / lengths);
      }
    }
  }

  match(query: string): TextMatch {
    const words = this.wordsToFind(query);
    const scores = new Float32Array(this.size);
    const wordsFound = new Uint8Array(this.size);
    const ofWord = new Float32Array(this.size);
    let mostFound = 0;
    for (const word of words) {
      const guesses: Guess[] = this.numbers.has(word) ? [{ word, likeness: 1 }] : this.spelling.guess(word);
      const lists = guesses.map((guess) => ({ ...guess, postings: this.postingsOf(guess.word) }));
      // Guesses share one rarity, or the most obscure of them would win.
      const rarity = Math.min(...lists.map(({ postings }) => rarityOf(postings.length, this.size)));
      ofWord.fill(0);
      for (const { postings, likeness } of lists) {
        for (let at = 0; at < postings.length; at++) {
          const posting = postings[at] ?? 0;
          const slot = slotIn(posting);
          const score = rarity * likeness * (FIELD_WEIGHTS[fieldIn(posting)] ?? 0);
          const before = ofWord[slot] ?? 0;
          if (score <= before) continue;
          if (before === 0) mostFound = Math.max(mostFound, (wordsFound[slot] = (wordsFound[slot] ?? 0) + 1));
          ofWord[slot] = score;
          scores[slot] = (scores[slot] ?? 0) + score - before;
        }
      }
    }
    const isPartial = mostFound < words.length;
    if (!isPartial)
      for (let slot = 0; slot < this.size; slot++) if (wordsFound[slot] !== mostFound) scores[slot] = 0;
    return { scores, isPartial };
  }

  /** Whether the query is a known SKU or barcode. A SKU that is also a plain word is searched as that word. */
  isCode(query: string): boolean {
    return !/\s/.test(query) && /[\d_-]/.test(query) && this.numbers.has(codeOf(query));
  }

  private wordsToFind(query: string): string[] {
    if (this.isCode(query)) return [codeOf(query)];
    const words = [...new Set(wordsOf(query))];
    const telling = words.filter((word) => !FILLER.has(word));
    return (telling.length > 0 ? telling : words).slice(0, MAX_QUERY_WORDS);
  }
}
