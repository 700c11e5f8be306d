import { readFileSync } from 'node:fs';
import type { TLSConfig } from '@temporalio/client';
import { type Environment, required } from '../config/environment.ts';
import { messageOf, UserError } from '../errors.ts';

const CA = 'TEMPORAL_TLS_SERVER_CA_CERT_PATH';
const CERT = 'TEMPORAL_TLS_CLIENT_CERT_PATH';
const KEY = 'TEMPORAL_TLS_CLIENT_KEY_PATH';

/** Left undefined, the SDK uses TLS exactly when there is an API key. */
export function tlsOf(environment: Environment): TLSConfig | boolean | undefined {
  const { TEMPORAL_TLS: isOn, TEMPORAL_TLS_SERVER_NAME: serverNameOverride } = environment;
  const hasPair = Boolean(environment[CERT] ?? environment[KEY]);
  if (!hasPair && !environment[CA] && !serverNameOverride) return isOn;
  if (isOn === false) throw new UserError('TEMPORAL_TLS is off, but other TEMPORAL_TLS_ variables are set.');

  const read = (name: typeof CA | typeof CERT | typeof KEY): Buffer => {
    const file = required(environment, name, 'mutual TLS');
    try {
      return readFileSync(file);
    } catch (error) {
      throw new UserError(`Cannot read the file that ${name} names: ${messageOf(error)}`);
    }
  };
  return {
    serverNameOverride,
    serverRootCACertificate: environment[CA] ? read(CA) : undefined,
    clientCertPair: hasPair ? { crt: read(CERT), key: read(KEY) } : undefined,
  };
}
