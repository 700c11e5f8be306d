import type { Offer } from './draft.ts';
import { quote, refusal, RowFault } from './faults.ts';
import type { Conventions } from './formats/format.ts';

const DATE = /^(\d{1,4})([-/.])(\d\d?)\2(\d{1,4})(?:(?:T|,?\s+)(.+))?$/i;
const TIME = /^(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?\s?([AP]M)?\s?(Z|UTC|[+-]\d\d:?\d\d)?$/i;

const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const DAY_AND_MONTH = /^(?:(\d\d?)[ -]([a-z]{3,9})|([a-z]{3,9})\.? (\d\d?)),?[ -](\d{4}|\d\d)\b/i;

const [SECOND, MINUTE] = [1000, 60_000];

export interface WrittenSale {
  price: string | undefined;
  from: string | undefined;
  to: string | undefined;
}

/** A date without a time counts whole, and one without a zone is in the zone of this process. */
export function saleOf(
  row: number,
  { price, from, to }: WrittenSale,
  conventions: Conventions,
): Offer['sale'] {
  if (price === undefined) return undefined;
  const read = (text: string): Span => spanOf(row, 'the sale date', text, conventions);
  return { price, startsAt: from ? read(from).start : undefined, endsAt: to ? read(to).end : undefined };
}

/** The time that a written date covers. The label names it in a message. */
export function spanOf(row: number, label: string, text: string, { dateOrder }: Conventions): Span {
  const [, first = '', separator, second = '', third = '', time] = DATE.exec(withMonthNumber(text)) ?? [];
  const order =
    first.length === 4
      ? 'ymd'
      : (dateOrder ?? evidentOrder(row, `${label} ${quote(text)}`, first, separator, second));
  const [year, month, day] =
    order === 'ymd'
      ? [first, second, third]
      : order === 'dmy'
        ? [third, second, first]
        : [third, first, second];
  const span = spanAt(`${year.padStart(4, '20')}-${twoDigits(month)}-${twoDigits(day)}`, time);
  if (!span) throw new RowFault(`${label} ${quote(text)} is not a date such as 2027-03-31`);
  return span;
}

interface Span {
  start: number;
  end: number;
}

/** `14-Mar-27` and `March 14, 2027` as `2027-3-14`. */
function withMonthNumber(text: string): string {
  const [date, dayBefore, monthAfter, monthBefore, dayAfter, year = ''] = DAY_AND_MONTH.exec(text) ?? [];
  if (date === undefined) return text;
  const month = MONTHS.indexOf((monthAfter ?? monthBefore ?? '').slice(0, 3).toLowerCase()) + 1;
  return text.replace(date, `${year.padStart(4, '20')}-${month}-${dayBefore ?? dayAfter}`);
}

function evidentOrder(
  row: number,
  described: string,
  first: string,
  separator = '',
  second: string,
): 'dmy' | 'mdy' {
  if (separator === '.' || Number(first) > 12 || Number(first) === Number(second)) return 'dmy';
  if (Number(second) > 12) return 'mdy';
  throw refusal(row, `${described} is ambiguous. Pass --date-order dmy or --date-order mdy.`);
}

function spanAt(date: string, time: string | undefined): Span | undefined {
  // Date.parse would take 30 February for a day in March.
  if (new Date(date).toJSON()?.slice(0, 10) !== date) return undefined;
  if (time === undefined) return { start: Date.parse(`${date}T00:00`), end: Date.parse(`${date}T24:00`) };

  const [, hours = '', minutes, seconds, half, zone = ''] = TIME.exec(time) ?? [];
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : hours;
  const offset = zone.replace(/^(z|utc)$/i, 'Z').replace(/(\d\d)(\d\d)$/, '$1:$2');
  const start = Date.parse(`${date}T${twoDigits(String(hour))}:${minutes}:${seconds ?? '00'}${offset}`);
  if (minutes === undefined || Number.isNaN(start)) return undefined;
  // 23:59 and 23:59:59 are how people write "to the end of the day".
  const lastUnit = seconds === undefined ? minutes === '59' && MINUTE : seconds === '59' && SECOND;
  return { start, end: start + (lastUnit || 0) };
}

function twoDigits(text: string): string {
  return text.padStart(2, '0');
}
