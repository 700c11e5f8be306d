/** What was bought together, in an order of this shop or of its imported history. */
export interface Basket {
  /** An id from the shop's own sign-in, never an email address that a caller typed. */
  customerId?: string;
  placedAt: number;
  productIds: string[];
}
