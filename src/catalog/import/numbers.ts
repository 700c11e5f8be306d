export type DecimalMark = '.' | ',';

const READINGS = {
  '.': /^(\d*|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}|[1-9]\d{0,2}(?:[\s'’]\d{3})+)(?:\.(\d+))?$/,
  ',': /^(\d*|[1-9]\d{0,2}(?:\.\d{3})+|[1-9]\d{0,2}(?:[\s'’]\d{3})+)(?:,(\d+))?$/,
};

function readWith(text: string, mark: DecimalMark): string | undefined {
  const [, whole, fraction] = READINGS[mark].exec(text) ?? [];
  if (!whole && !fraction) return undefined;
  return (whole?.replace(/\D/g, '') || '0') + (fraction ? `.${fraction}` : '');
}

/** Full-width digits as plain ones, and `−2`, `(2)` and `2-` as `-2`. */
export function plainSigns(text: string): string {
  return text.normalize('NFKC').replace(/^(?:−(.+)|\((.+)\)|(.+)-)$/, '-$1$2$3');
}

/** `12.0`, as data tools write whole numbers, is `12`. Anything else stays as it is. */
export function plainInteger(text: string): string {
  return plainSigns(text).replace(/^(-?\d+)[.,]0+$/, '$1');
}

/** The decimal mark that a number proves: `19,99` proves a comma, while `1,299` and `20` prove nothing. */
export function provenMark(text: string): DecimalMark | undefined {
  const [withPoint, withComma] = [readWith(text, '.'), readWith(text, ',')];
  if (withPoint && !withComma) return '.';
  return withComma && !withPoint ? ',' : undefined;
}

export function isAmbiguous(text: string): boolean {
  return /^[1-9]\d{0,2}[.,]\d{3}$/.test(text);
}

/** `1.299,50` as the plain decimal `1299.50`. The mark decides only what the number itself leaves open. */
export function plainDecimal(text: string, mark: DecimalMark): string | undefined {
  return readWith(text, mark) ?? readWith(text, mark === '.' ? ',' : '.');
}
