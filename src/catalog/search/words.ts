// Chinese and Japanese put no space between words, so each of their characters counts as one.
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}])+/gu;
const ASCII_WORD = /[a-z\d]+/g;
const NOT_ASCII = /[^\0-\x7f]/;

/** Without case or accents. */
export function fold(text: string): string {
  const plain = NOT_ASCII.test(text)
    ? text
        .normalize('NFKD')
        .replace(/[\u0300-\u036f]/g, '')
        .normalize()
    : text;
  return plain.toLowerCase().trim();
}

/** The words of a text, folded, with English plurals made singular. */
export function wordsOf(text: string): string[] {
  const folded = fold(text).replace(/['’]/g, '');
  return (folded.match(NOT_ASCII.test(folded) ? WORD : ASCII_WORD) ?? []).map(singular);
}

/** A SKU or barcode as one word, however it is punctuated. */
export function codeOf(text: string): string {
  return `#${fold(text).replace(/[^\p{L}\p{N}]/gu, '')}`;
}

function singular(word: string): string {
  if (word.length < 4) return word;
  // One ending for both numbers of battery and hoodie, and of box and glass.
  if (word.endsWith('ie')) return `${word.slice(0, -2)}y`;
  if (!word.endsWith('s') || word.endsWith('ss')) return word;
  if (word.length > 4 && word.endsWith('ies')) return `${word.slice(0, -3)}y`;
  return word.slice(0, /(ss|x|ch|sh)es$/.test(word) ? -2 : -1);
}
