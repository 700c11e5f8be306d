import { deriveId, secretsMatch } from '../secrets/tokens.ts';

/** Links to the buyer's pages. Each carries a signature, so knowing an id does not open its page. */
export class BuyerLinks {
  constructor(
    private readonly publicUrl: string,
    private readonly secret: string,
  ) {}

  cart(id: string): string {
    return `${this.publicUrl}/cart/${id}/${this.sign(id)}`;
  }

  checkout(id: string): string {
    return `${this.publicUrl}/checkout/${id}/${this.sign(id)}`;
  }

  order(id: string): string {
    return `${this.publicUrl}/orders/${id}/${this.sign(id)}`;
  }

  recovery(id: string): string {
    return `${this.publicUrl}/resume/${id}/${this.sign(id)}`;
  }

  verify(id: string, signature: string): boolean {
    return secretsMatch(signature, this.sign(id));
  }

  private sign(id: string): string {
    return deriveId(this.secret, 'link', id);
  }
}
