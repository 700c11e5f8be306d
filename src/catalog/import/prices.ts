import { UserError } from '../../errors.ts';
import { type Amount, MAX_AMOUNT } from '../../money/arithmetic.ts';
import { isCurrency, minorDigits, parseDecimal } from '../../money/currency.ts';
import type { Offer } from './draft.ts';
import { quote, refusal, RowFault } from './faults.ts';
import { type DecimalMark, isAmbiguous, plainDecimal, plainSigns, provenMark } from './numbers.ts';

const PRICE = /^([A-Z]{3})?\s?([A-Z]{0,2}\p{Sc})?\s?([\d.,][\d.,'’\s]{0,30}?)\s?(\p{Sc})?\s?([A-Z]{3})?$/u;

interface WrittenPrice {
  number: string;
  code?: string;
  symbol?: string;
}

/** How one file writes its prices. */
export class PriceReader {
  /** The shop's currency, else the first that the file names. */
  readonly currency: string | undefined;
  /** The mark that was asked for, else the one that the file's prices prove, if they agree. */
  readonly decimalMark: DecimalMark | undefined;
  private readonly digits: number;
  private readonly symbols: string[];

  constructor(
    offers: readonly Pick<Offer, 'price'>[],
    given: { currency?: string; decimalMark?: DecimalMark },
  ) {
    const marks = new Set<DecimalMark | undefined>();
    let { currency } = given;
    for (const { price } of offers) {
      const written = typeof price === 'string' ? split(price) : { number: '', code: price.currency };
      if (written?.code && isCurrency(written.code)) currency ??= written.code;
      if (written) marks.add(provenMark(written.number));
    }
    marks.delete(undefined);
    if (currency !== undefined && !isCurrency(currency)) {
      throw new UserError(`${quote(currency)} is not an ISO 4217 currency code, such as USD.`);
    }
    this.currency = currency;
    this.decimalMark = given.decimalMark ?? (marks.size === 1 ? [...marks][0] : undefined);
    this.digits = currency === undefined ? 2 : minorDigits(currency);
    this.symbols = currency === undefined ? [] : symbolsOf(currency);
  }

  read(row: number, label: string, price: Offer['price']): Amount {
    const amount = typeof price === 'string' ? this.readText(row, label, price) : price.minorUnits;
    if (typeof price !== 'string') this.checkCurrency(row, label, { code: price.currency });
    if (amount > MAX_AMOUNT) throw new RowFault(`the ${label} is too large`);
    return amount;
  }

  private readText(row: number, label: string, text: string): Amount {
    const written = split(text);
    const decimal = written && plainDecimal(written.number, this.markFor(row, label, written.number));
    if (!written || !decimal) throw new RowFault(`the ${label} ${quote(text)} is not an amount of money`);
    this.checkCurrency(row, label, written);
    const amount = parseDecimal(decimal, this.digits);
    if (amount !== undefined) return amount;
    if (Number(decimal) > MAX_AMOUNT) return Infinity;
    throw new RowFault(`the ${label} ${quote(text)} has more than the currency's ${this.digits} decimals`);
  }

  private markFor(row: number, label: string, number: string): DecimalMark {
    if (this.decimalMark || !isAmbiguous(number)) return this.decimalMark ?? '.';
    // The currency settles it: yen have no decimals, and dinars are written with three.
    if (this.digits === 0) return number.includes('.') ? ',' : '.';
    if (this.digits === 3 && number.includes('.')) return '.';
    throw refusal(
      row,
      `the ${label} ${quote(number)} is ambiguous: its separator may mark thousands or decimals. ` +
        'Pass --decimal-mark point or --decimal-mark comma.',
    );
  }

  private checkCurrency(row: number, label: string, { code, symbol }: Omit<WrittenPrice, 'number'>): void {
    if (code && !isCurrency(code))
      throw new RowFault(`the ${label} is in ${quote(code)}, which is no currency`);
    const differs = code ? code !== this.currency : symbol && !this.symbols.includes(symbol);
    if (this.currency === undefined || !differs) return;
    throw refusal(
      row,
      `the ${label} is in ${code ?? symbol}, but the catalog is in ${this.currency}. ` +
        `Export the prices in ${this.currency}: they are never converted.`,
    );
  }
}

function split(text: string): WrittenPrice | undefined {
  const [, codeBefore, symbolBefore, number, symbolAfter, codeAfter] =
    PRICE.exec(plainSigns(text).toUpperCase()) ?? [];
  if (number === undefined) return undefined;
  return { number, code: codeBefore ?? codeAfter, symbol: symbolBefore ?? symbolAfter };
}

/** For Canadian dollars: `$`, `C$` and `CA$`. */
function symbolsOf(currency: string): string[] {
  return (['narrowSymbol', 'symbol'] as const).flatMap((currencyDisplay) => {
    const zero = new Intl.NumberFormat('en', { style: 'currency', currency, currencyDisplay }).format(0);
    const [symbol, sign] = /[A-Z]*(\p{Sc})/u.exec(zero) ?? [];
    return symbol ? [symbol, currency.slice(0, 1) + sign, currency.slice(0, 2) + sign] : [];
  });
}
