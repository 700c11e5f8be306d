// Apart from settings.ts, so that listing the command's flags does not load zod.

export const DECIMAL_MARKS = ['point', 'comma'] as const;
export const DATE_ORDERS = ['dmy', 'mdy'] as const;
export const WEIGHT_UNITS = ['g', 'kg', 'oz', 'lb'] as const;
