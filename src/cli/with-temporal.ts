import type { Client } from '@temporalio/client';
import { parseKeyRing } from '../secrets/encryption-keys.ts';
import { createClient, requireTemporal, temporalTargetOf } from '../temporal/client.ts';
import { EncryptionCodec } from '../temporal/codec.ts';
import { type DeploymentFlags, openDeployment } from './deployment.ts';

export async function withTemporal(
  flags: DeploymentFlags,
  work: (client: Client, codec: EncryptionCodec) => Promise<void>,
): Promise<void> {
  const { environment } = await openDeployment(flags);
  const codec = new EncryptionCodec(parseKeyRing(environment.EVERTILL_ENCRYPTION_KEYS));
  const target = temporalTargetOf(environment);
  const client = createClient(target, codec);
  try {
    await requireTemporal(client, target);
    await work(client, codec);
  } finally {
    await client.connection.close();
  }
}
