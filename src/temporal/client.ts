import {
  Client,
  Connection,
  defaultGrpcRetryOptions,
  makeGrpcRetryInterceptor,
  type TLSConfig,
} from '@temporalio/client';
import proto from '@temporalio/proto';
import type { Environment } from '../config/environment.ts';
import { messageOf, UserError } from '../errors.ts';
import { isTracing } from '../telemetry/spans.ts';
import { workflowSpans } from '../telemetry/temporal-spans.ts';
import { type EncryptionCodec, encrypting } from './codec.ts';
import { SEARCH_ATTRIBUTES } from './search-attributes.ts';
import { tlsOf } from './tls.ts';

export interface TemporalTarget {
  address: string;
  namespace: string;
  apiKey?: string;
  tls?: TLSConfig | boolean;
}

export function temporalTargetOf(environment: Environment): TemporalTarget {
  const { TEMPORAL_ADDRESS: address, TEMPORAL_NAMESPACE: namespace, TEMPORAL_API_KEY: apiKey } = environment;
  return { address, namespace, apiKey, tls: tlsOf(environment) };
}

/** Connects on first use, and again by itself after an outage. */
export function createClient({ namespace, ...target }: TemporalTarget, codec: EncryptionCodec): Client {
  const connection = Connection.lazy({
    ...target,
    // The defaults retry for half a minute and reconnect after up to two. A caller is better served by a quick 503.
    interceptors: [
      makeGrpcRetryInterceptor(defaultGrpcRetryOptions({ maxAttempts: 4, initialIntervalMs: () => 50 })),
    ],
    channelArgs: { 'grpc.initial_reconnect_backoff_ms': 200, 'grpc.max_reconnect_backoff_ms': 1000 },
  });
  const interceptors = { workflow: isTracing() ? [workflowSpans] : [] };
  return new Client({ connection, namespace, dataConverter: encrypting(codec), interceptors });
}

export async function pingTemporal(client: Client): Promise<void> {
  const { namespace } = client.options;
  await client.withDeadline(Date.now() + 2000, () => client.workflowService.describeNamespace({ namespace }));
}

export async function requireTemporal(client: Client, { address, namespace }: TemporalTarget): Promise<void> {
  await pingTemporal(client).catch((error: unknown) => {
    throw new UserError(
      `Cannot reach the Temporal namespace "${namespace}" at ${address}. Is it running? (${messageOf(error)})`,
    );
  });
}

/** Returns false when the server does not let this client manage them, as Temporal Cloud does not. */
export async function registerSearchAttributes(client: Client): Promise<boolean> {
  const { namespace } = client.options;
  const { operatorService } = client.connection as Connection;
  const keyword = proto.temporal.api.enums.v1.IndexedValueType.INDEXED_VALUE_TYPE_KEYWORD;
  try {
    const { customAttributes } = await operatorService.listSearchAttributes({ namespace });
    const missing = SEARCH_ATTRIBUTES.filter(({ name }) => !(name in customAttributes));
    const searchAttributes = Object.fromEntries(missing.map(({ name }) => [name, keyword]));
    if (missing.length > 0) await operatorService.addSearchAttributes({ namespace, searchAttributes });
    return true;
  } catch {
    return false;
  }
}
