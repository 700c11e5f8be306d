import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect, createSecureServer } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';

const NAME = 'temporal.test';
const API_KEY = 'key-of-the-namespace';
const UNAUTHENTICATED = { ':status': 200, 'content-type': 'application/grpc', 'grpc-status': 16 };

/** Stands before a real Temporal server as a hosted one's front does: it wants TLS, a certificate and an API key. */
export async function startTemporalGate(folder: string, temporalUrl: string) {
  const [config, cert, key] = ['tls.cnf', 'tls.crt', 'tls.key'].map((name) => join(folder, name));
  writeFileSync(config, `[req]\ndistinguished_name=name\n[name]\n[names]\nsubjectAltName=DNS:${NAME}\n`);
  const request = `req -x509 -newkey rsa:2048 -nodes -subj /CN=${NAME} -extensions names`.split(' ');
  execFileSync('openssl', [...request, '-config', config, '-out', cert, '-keyout', key], { stdio: 'pipe' });

  const pem = readFileSync(cert);
  const server = createSecureServer({ cert: pem, ca: pem, key: readFileSync(key), requestCert: true });
  const ignore = () => undefined;
  server.on('session', (session) => {
    const temporal = connect(temporalUrl).on('error', () => session.destroy());
    session.on('error', ignore).on('close', () => temporal.destroy());
    session.on('stream', (call, headers) => {
      call.on('error', ignore);
      if (headers.authorization !== `Bearer ${API_KEY}`)
        return call.respond({ ...UNAUTHENTICATED, 'grpc-message': 'Wrong API key' }, { endStream: true });

      const forwarded = temporal.request({ ...headers, ':scheme': 'http' }).on('error', () => call.destroy());
      let trailers = {};
      call.on('close', () => forwarded.destroy()).on('wantTrailers', () => call.sendTrailers(trailers));
      forwarded.on('trailers', (received) => (trailers = received));
      call.pipe(forwarded).on('response', (answer) => {
        if (call.destroyed) return;
        // A failure comes as headers alone.
        const endStream = 'grpc-status' in answer;
        call.respond(answer, { endStream, waitForTrailers: !endStream });
        if (!endStream) forwarded.pipe(call);
      });
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    env: {
      TEMPORAL_ADDRESS: `127.0.0.1:${(server.address() as AddressInfo).port}`,
      TEMPORAL_API_KEY: API_KEY,
      TEMPORAL_TLS_SERVER_NAME: NAME,
      TEMPORAL_TLS_SERVER_CA_CERT_PATH: cert,
      TEMPORAL_TLS_CLIENT_CERT_PATH: cert,
      TEMPORAL_TLS_CLIENT_KEY_PATH: key,
    },
    close: () => void server.close(),
  };
}
