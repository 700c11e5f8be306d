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
  /** The generation of the derived webhook secret: `previous` signs until `from`, and `current` after. */
  webhookRotation?: { previous: number; current: number; from: number };
  createdAt: number;
}

/** Derived or unsealed when needed, so that a copy of the database cannot sign webhooks. */
export function webhookSecretOf(agent: Agent, secret: string, at = Date.now()): string {
  if (agent.sealedWebhookSecret) return unseal(secret, agent.sealedWebhookSecret);
  return deriveId(secret, 'whsec', agent.id, String(generationAt(agent, at)));
}

/** A webhook carries one signature. So the new secret is handed out first, and signs only from the given time. */
export function withNewWebhookSecret(agent: Agent, from: number): Agent {
  const current = (agent.webhookRotation?.current ?? 0) + 1;
  return { ...agent, webhookRotation: { previous: generationAt(agent, Date.now()), current, from } };
}

function generationAt({ webhookRotation: rotation }: Agent, at: number): number {
  if (!rotation) return 0;
  return at < rotation.from ? rotation.previous : rotation.current;
}
