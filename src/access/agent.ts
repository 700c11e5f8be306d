import { unseal } from '../secrets/sealing.ts';
import { deriveId } from '../secrets/tokens.ts';
import type { RequestSigning } from './request-signing.ts';

/** A buying agent that the shop has registered. */
export interface Agent {
  id: string;
  name: string;
  disabled: boolean;
  webhookUrl?: string;
  profileUrl?: string;
  /** Follows OpenAI's own pages where they depart from ACP's releases. */
  acpProfile?: 'openai';
  requestSigning?: RequestSigning;
  /** For an agent that issues the secret itself. */
  sealedWebhookSecret?: string;
  createdAt: number;
}

/** Derived or unsealed when needed, so that a copy of the database cannot sign webhooks. */
export function webhookSecretOf({ id, sealedWebhookSecret }: Agent, secret: string): string {
  return sealedWebhookSecret ? unseal(secret, sealedWebhookSecret) : deriveId(secret, 'whsec', id);
}
