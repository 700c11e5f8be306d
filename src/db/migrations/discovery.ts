import { migration } from '../migration.ts';

export const discovery = migration('Discovery1799000000047', [
  `CREATE INDEX products_sold_out ON products (id) WHERE stock <= 0`,
]);
