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
