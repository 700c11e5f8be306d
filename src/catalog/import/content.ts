import { Parser } from 'htmlparser2';

const BLOCK = /^(p|div|br|li|ul|ol|dl|dt|dd|tr|table|h[1-6]|hr|blockquote|section|article|pre)$/;
const CELL = /^t[dh]$/;
const UNSEEN = /^(script|style|template|noscript|iframe|svg|title)$/;

/** HTML as a reader sees it, with a line for each block. */
export function plainText(html: string | undefined): string | undefined {
  if (html === undefined) return undefined;
  const lines = (/[<&]/.test(html) ? withoutMarkup(html) : html).split(/[\r\n]+/);
  const tidy = lines.map((line) => line.replace(/[\s\p{Cc}]{2,}|[^\S ]|\p{Cc}/gu, ' ').trim());
  return tidy.filter(Boolean).join('\n') || undefined;
}

function withoutMarkup(html: string): string {
  const parts: string[] = [];
  let unseen = 0;
  const boundary = (depth: number) => (tag: string) => {
    if (UNSEEN.test(tag)) unseen += depth;
    else if (BLOCK.test(tag)) parts.push('\n');
    else if (CELL.test(tag)) parts.push(' ');
  };
  new Parser({
    onopentagname: boundary(1),
    onclosetag: boundary(-1),
    ontext: (text) => void (unseen === 0 && parts.push(text)),
  }).end(html);
  return parts.join('');
}

export function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
}

/** Only a web address is kept: agents and pages will follow it. */
export function webUrl(text: string | undefined): string | undefined {
  return text !== undefined && /^https?:\/\/\S/i.test(text) ? text : undefined;
}

/** A barcode field also holds in-house codes, and numbers that a spreadsheet has rounded. */
export function gtinOf(text: string | undefined): string | undefined {
  const digits = text?.replace(/[ -]/g, '');
  return digits !== undefined && /^(\d{8}|\d{12,14})$/.test(digits) ? digits : undefined;
}

/** The options that have both a name and a value. */
export function optionsOf(
  pairs: readonly (readonly [string | undefined, string | undefined])[],
): Record<string, string> | undefined {
  const named = pairs.filter((pair): pair is [string, string] => Boolean(pair[0] && pair[1]));
  return named.length > 0 ? Object.fromEntries(named) : undefined;
}
