/** An integer count of a currency's minor unit. */
export type Amount = number;

/** Parts per million: 7.25% is 72,500. An integer, so that no rate is ever a float. */
export type Rate = number;

export const WHOLE: Rate = 1_000_000;

/** The most that one price or one checkout may come to. Sums of such amounts stay exact in a double. */
export const MAX_AMOUNT: Amount = 1_000_000_000_000;

export function sum<Item>(items: readonly Item[], valueOf: (item: Item) => number): number {
  return items.reduce((total, item) => total + valueOf(item), 0);
}

/** `amount * numerator / denominator`, exact, with halves rounded up. */
export function scale(amount: Amount, numerator: number, denominator: number): Amount {
  return Number((2n * BigInt(amount) * BigInt(numerator) + BigInt(denominator)) / (2n * BigInt(denominator)));
}

/** Splits an amount in proportion to the weights, by largest remainder, so that the shares sum to it exactly. */
export function allocate(amount: Amount, weights: readonly number[]): Amount[] {
  const whole = BigInt(sum(weights, (weight) => weight));
  if (whole === 0n) {
    if (amount !== 0) throw new RangeError(`Cannot split ${amount} over weights that are all zero`);
    return weights.map(() => 0);
  }
  const shares = weights.map((weight) => {
    const exact = BigInt(amount) * BigInt(weight);
    return { amount: Number(exact / whole), remainder: Number(exact % whole) };
  });
  const leftOver = amount - sum(shares, (share) => share.amount);
  for (const share of shares.toSorted((a, b) => b.remainder - a.remainder).slice(0, leftOver))
    share.amount += 1;
  return shares.map((share) => share.amount);
}
