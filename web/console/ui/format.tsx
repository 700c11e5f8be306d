import type { ReactNode } from 'react';
import { useSession } from '../data/hooks.ts';

export interface Money {
  (amount: number, notation?: 'compact'): string;
  /** As a person would type it. */
  toInput: (amount: number) => string;
  /** What `fromInput` takes, as an input's pattern. */
  pattern: string;
  fromInput: (text: string) => number;
}

export function useMoney(): Money {
  const { currency, minor_digits: digits } = useSession().shop;
  const exact = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  const format = (amount: number, notation?: 'compact'): string =>
    (amount / 10 ** digits).toLocaleString('en', {
      style: 'currency',
      currency,
      ...(notation ? { notation, maximumSignificantDigits: 3 } : exact),
    });
  return Object.assign(format, {
    toInput: (amount: number) => (amount / 10 ** digits).toFixed(digits),
    pattern: digits === 0 ? '\\d+' : `\\d+(\\.\\d{1,${digits}})?`,
    fromInput(text: string) {
      const [whole = '', fraction = ''] = text.split('.');
      return Number(whole + fraction.padEnd(digits, '0'));
    },
  });
}

export const count = (value: number): string => value.toLocaleString('en');

export const percent = (share: number): string =>
  share.toLocaleString('en', { style: 'percent', maximumFractionDigits: 1 });

export const dollars = (amount: number): string =>
  amount.toLocaleString('en', { style: 'currency', currency: 'USD', maximumFractionDigits: 4 });

/** `card_declined` is `Card declined`. */
export function words(code: string): string {
  return code.charAt(0).toUpperCase() + code.slice(1).replaceAll('_', ' ').toLowerCase();
}

/** `acp/2026-01-16` is `ACP 2026-01-16`. */
export const protocolName = (protocol: string): string =>
  /^[aum]cp/.test(protocol)
    ? protocol
        .replace(/\/(?=\d{4}-)/, ' ')
        .replace(/\/.*/, '')
        .toUpperCase()
    : words(protocol.split('/')[0] ?? '');

/** Cuts every id in a text to its first eight digits. */
export const shortId = (text: string): string => text.replace(/(_[0-9a-f]{8})[0-9a-f]{24}/g, '$1');

const STYLES = {
  date: { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' },
  clock: { hour: '2-digit', minute: '2-digit', second: '2-digit', hourCycle: 'h23' },
} as const;

export const dateText = (at: string, as: keyof typeof STYLES = 'date'): string =>
  new Date(at).toLocaleString('en', STYLES[as]);

export function Time({ at, as }: { at: string; as?: keyof typeof STYLES }): ReactNode {
  return (
    <time dateTime={at} title={at}>
      {dateText(at, as)}
    </time>
  );
}
