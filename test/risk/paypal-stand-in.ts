import { execFile } from 'node:child_process';
import { randomUUID, sign } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { promisify } from 'node:util';
import { crc32 } from 'node:zlib';

const CERTIFICATE_PATH = '/v1/notifications/certs/CERT-0a1b2c3d-4e5f6a7b-8c9d0e1f';

/** PayPal's side of a webhook, after its documentation: it serves a certificate on loopback, and signs with its key. */
export async function startPayPal(webhookId = '8PT597110X687430LKGECATA') {
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=stand-in -keyout - -out -';
  const { stdout: pem } = await promisify(execFile)('openssl', request.split(' '));
  const certificate = pem.slice(pem.indexOf('-----BEGIN CERTIFICATE'));

  const server = createServer(({ url }, response) => {
    payPal.fetches++;
    if (payPal.isDown) return response.writeHead(503).end();
    response.writeHead(url === CERTIFICATE_PATH ? 200 : 404).end(certificate);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const payPal = {
    /** For `risk.paypal` in shop.yaml. */
    settings: { url, webhookId },
    fetches: 0,
    isDown: false,
    /** A delivery of a new event. */
    webhook(event_type: string, resource: object, toWebhook = webhookId) {
      const [transmissionId, time] = [randomUUID(), new Date().toISOString()];
      const event = {
        id: `WH-${randomUUID()}`,
        event_version: '1.0',
        create_time: time,
        event_type,
        resource,
      };
      const body = JSON.stringify(event);
      const signed = Buffer.from(`${transmissionId}|${time}|${toWebhook}|${crc32(body)}`);
      const headers: Record<string, string> = {
        'Content-Type': 'application/json',
        'PAYPAL-TRANSMISSION-ID': transmissionId,
        'PAYPAL-TRANSMISSION-TIME': time,
        'PAYPAL-TRANSMISSION-SIG': sign('sha256', signed, pem).toString('base64'),
        'PAYPAL-CERT-URL': url + CERTIFICATE_PATH,
        'PAYPAL-AUTH-ALGO': 'SHA256withRSA',
      };
      return { body, headers };
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
  return payPal;
}
