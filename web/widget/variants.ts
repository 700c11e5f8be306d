import type { VariantRow } from '../../src/storefront/records.ts';

export interface Choice {
  value: string;
  /** The variant that choosing this value selects. */
  variant: VariantRow;
}

/**
 * For each option, the values that are sold with the options before it. Choosing from the top down reaches every
 * variant, and no choice leads to a combination that does not exist.
 */
export function choicesOf(variants: VariantRow[], chosen: VariantRow): [option: string, Choice[]][] {
  const options = [...new Set(variants.flatMap((variant) => Object.keys(variant.option_values)))];
  const valueOf = (variant: VariantRow, option: string): string => variant.option_values[option] ?? '';
  const agrees = (variant: VariantRow, some: string[]): boolean =>
    some.every((option) => valueOf(variant, option) === valueOf(chosen, option));

  return options.map((option, at) => {
    const open = variants.filter((variant) => agrees(variant, options.slice(0, at)));
    const choices = [...new Set(open.map((variant) => valueOf(variant, option)))].map((value) => {
      const having = open.filter((variant) => valueOf(variant, option) === value);
      const inStock = having.filter((variant) => variant.in_stock);
      const pool = inStock.length > 0 ? inStock : having;
      return {
        value,
        variant: pool.find((each) => agrees(each, options.slice(at + 1))) ?? (pool[0] as VariantRow),
      };
    });
    return [option, choices];
  });
}
