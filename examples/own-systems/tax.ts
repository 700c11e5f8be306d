import type { TaxQuotes } from 'evertill';

/** Holds a sales tax holiday in California for lines under 30 dollars, and leaves the rest to shop.yaml. */
export const tax: TaxQuotes = (question, { builtIn }) => {
  const { country, region } = question.destination ?? {};
  if (country !== 'US' || region !== 'CA') return builtIn.tax(question);
  const lines = question.lines.map((line) => (line.amount < 3000 ? { ...line, taxClass: 'exempt' } : line));
  return builtIn.tax({ ...question, lines });
};
