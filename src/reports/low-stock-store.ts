import { productOf, type ProductRow } from '../catalog/product-store.ts';
import type { Stocked } from '../catalog/product.ts';
import type { Sql } from '../db/database.ts';

/** Products on sale with 30 units or fewer, the scarcest first. The figure is that of the index products_running_low. */
export async function listLowStock(sql: Sql, limit: number): Promise<Stocked[]> {
  // Inside a JSON string a quote is escaped, so only the field itself matches.
  const rows = await sql<ProductRow>`
    SELECT * FROM catalog_rows WHERE stock <= 30 AND document LIKE '%"active":true%' ORDER BY stock, id LIMIT ${limit}`;
  return rows.map(productOf) as Stocked[];
}
