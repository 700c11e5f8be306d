const MAX_GUESSES = 8;

export interface Guess {
  word: string;
  /** From 0 to 1. */
  likeness: number;
}

/** Finds the known words that an unknown one may be a slip for, or the start of. */
export class Spelling {
  private readonly words: string[] = [];
  private readonly letterSets: number[] = [];

  /** A number or a part number that is one key off means another product, so those are never guessed at. */
  learn(word: string): void {
    if (/[\d#]/.test(word)) return;
    this.words.push(word);
    this.letterSets.push(letterSetOf(word));
  }

  guess(typed: string): Guess[] {
    if (typed.length < 3 || /\d/.test(typed)) return [];
    const allowed = typed.length < 4 ? 0 : typed.length < 8 ? 1 : 2;
    const letters = letterSetOf(typed);
    const guesses: Guess[] = [];
    this.letterSets.forEach((known, index) => {
      // One slip adds at most one letter, which rules out nearly every word without comparing it.
      if (hasMoreBitsThan(letters & ~known, allowed)) return;
      const word = this.words[index] ?? '';
      const isNear = Math.abs(word.length - typed.length) <= allowed;
      const slips = isNear ? slipsBetween(typed, word, allowed) : Infinity;
      if (slips <= allowed) guesses.push({ word, likeness: 1 - slips / 4 });
      else if (word.startsWith(typed))
        guesses.push({ word, likeness: 0.4 + (0.3 * typed.length) / word.length });
    });
    return guesses.sort((a, b) => b.likeness - a.likeness).slice(0, MAX_GUESSES);
  }
}

function letterSetOf(word: string): number {
  let set = 0;
  for (let at = 0; at < word.length; at++) set |= 1 << (word.charCodeAt(at) % 31);
  return set;
}

function hasMoreBitsThan(bits: number, count: number): boolean {
  for (let cleared = 0; cleared < count; cleared++) bits &= bits - 1;
  return bits !== 0;
}

/** Counts letters added, dropped, replaced or swapped with a neighbour. Infinity past the limit. */
export function slipsBetween(a: string, b: string, limit: number): number {
  if (a === b) return 0;
  if (limit === 0) return Infinity;
  let same = 0;
  while (a[same] === b[same]) same++;
  const after = (inA: number, inB: number): number =>
    slipsBetween(a.slice(same + inA), b.slice(same + inB), limit - 1);
  const isSwap = a[same] === b[same + 1] && a[same + 1] === b[same];
  return 1 + Math.min(after(1, 1), after(1, 0), after(0, 1), isSwap ? after(2, 2) : Infinity);
}
