import { mkdir, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { SendMailOptions } from 'nodemailer';
import { z } from 'zod';
import { type Environment, required } from '../config/environment.ts';
import type { Shop } from '../config/shop.ts';
import { UserError } from '../errors.ts';
import { randomId } from '../secrets/tokens.ts';
import type { Mailer, Message } from './mailer.ts';

/** A slow mail server can hold this many of a worker's activity slots, and no more. */
const MAX_IN_FLIGHT = 16;
const LOOPBACK = new Set(['localhost', '127.0.0.1', '[::1]']);
const LOCAL_SENDER = 'orders@shop.example';

type Carry = (mail: SendMailOptions, id: string) => Promise<unknown>;

/** With `localFolder`, mail stays there unless both the sender and the server are set. */
export function chooseMailer(shop: Shop, environment: Environment, localFolder?: string): Mailer | undefined {
  const { from, timeout } = shop.mail;
  if (localFolder && !(from && environment.SMTP_URL))
    return mailer(shop, from ?? LOCAL_SENDER, toFolder(localFolder));
  if (from) return mailer(shop, from, overSmtp(required(environment, 'SMTP_URL', 'mail.from'), timeout));
  if (environment.SMTP_URL)
    throw new UserError('SMTP_URL is set, so shop.yaml needs the sender in mail.from.');
  return undefined;
}

function mailer(shop: Shop, from: string, carry: Carry): Mailer {
  let inFlight = 0;
  return {
    async send({ id, to, ...content }: Message) {
      if (!z.email().safeParse(to).success)
        return { kind: 'failed', reason: 'The recipient is not one email address' };
      if (inFlight >= MAX_IN_FLIGHT) return { kind: 'deferred' };
      inFlight += 1;
      try {
        const sender = { from: { name: shop.name, address: from }, replyTo: shop.mail.replyTo };
        await carry({ ...content, ...sender, to, messageId: `<${id}@${from.split('@')[1]}>` }, id);
        return { kind: 'delivered' };
      } catch (error) {
        // A server's own words often quote the recipient.
        const { code = 'no error code', responseCode } = error as { code?: string; responseCode?: number };
        const answer = responseCode ? `: the server answered ${responseCode}` : '';
        return { kind: 'failed', reason: `The mail was not sent (${code})${answer}` };
      } finally {
        inFlight -= 1;
      }
    },
  };
}

// Nodemailer is loaded with the first message, which keeps it out of start-up.

function overSmtp(url: string, timeoutMs: number): Carry {
  const { hostname, searchParams } = new URL(url);
  const options = {
    url,
    // Left to itself, nodemailer sends the password in the clear to a server that offers no STARTTLS.
    requireTLS: !LOOPBACK.has(hostname) && searchParams.get('requireTLS') !== 'false',
    dnsTimeout: timeoutMs,
    connectionTimeout: timeoutMs,
    greetingTimeout: timeoutMs,
    socketTimeout: timeoutMs,
  };
  return async (mail) => (await import('nodemailer')).createTransport(options).sendMail(mail);
}

function toFolder(folder: string): Carry {
  return async (mail, id) => {
    const { createTransport } = await import('nodemailer');
    const { message } = await createTransport({ streamTransport: true, newline: 'windows' }).sendMail(mail);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const draft = join(folder, randomId('.draft'));
    await writeFile(draft, message, { mode: 0o600 });
    await rename(draft, join(folder, `${encodeURIComponent(id)}.eml`));
  };
}
