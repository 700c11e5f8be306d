import { deriveId } from '../secrets/tokens.ts';

/** A buying agent that the shop has registered. */
export interface Agent {
  id: string;
  name: string;
  disabled: boolean;
  webhookUrl?: string;
  profileUrl?: string;
  createdAt: number;
}

/** Derived when needed, so that a copy of the database cannot sign webhooks. */
export function webhookSecretOf({ id }: Agent, secret: string): string {
  return deriveId(secret, 'whsec', id);
}
