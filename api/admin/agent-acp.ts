import { z } from 'zod';
import type { Agent } from '../../src/access/agent.ts';
import { SIGNING_ALGORITHMS, type SigningAlgorithm } from '../../src/access/request-signing.ts';
import { seal } from '../../src/secrets/sealing.ts';

const requestSigning = z
  .strictObject({
    algorithm: z.enum(Object.keys(SIGNING_ALGORITHMS) as SigningAlgorithm[]),
    key: z.string().max(4096),
    tolerance_seconds: z.int().min(1).max(3600).default(300),
  })
  .superRefine(({ algorithm, key }, context) => {
    const message = SIGNING_ALGORITHMS[algorithm].objectionTo(key);
    if (message) context.addIssue({ code: 'custom', path: ['key'], message });
  });

/** What an agent and the shop agree on outside the protocol. Null removes a setting. */
export const acpSettings = z.object({
  acp_profile: z.literal('openai').nullish(),
  request_signing: requestSigning.nullish(),
  webhook_secret: z.string().min(16).max(1024).nullish(),
});

export function withAcpSettings(agent: Agent, input: z.output<typeof acpSettings>, secret: string): Agent {
  const changed = <Given, Kept>(
    given: Given | null | undefined,
    before: Kept | undefined,
    keep: (given: Given) => Kept,
  ): Kept | undefined => (given === undefined ? before : given === null ? undefined : keep(given));
  return {
    ...agent,
    acpProfile: changed(input.acp_profile, agent.acpProfile, (profile) => profile),
    sealedWebhookSecret: changed(input.webhook_secret, agent.sealedWebhookSecret, (key) => seal(secret, key)),
    requestSigning: changed(input.request_signing, agent.requestSigning, (signing) => ({
      algorithm: signing.algorithm,
      sealedKey: seal(secret, signing.key),
      toleranceSeconds: signing.tolerance_seconds,
    })),
  };
}

export function acpSettingsView({ acpProfile, requestSigning }: Agent): object {
  return {
    acp_profile: acpProfile,
    request_signing: requestSigning && {
      algorithm: requestSigning.algorithm,
      tolerance_seconds: requestSigning.toleranceSeconds,
    },
  };
}
