import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { type ParsedMail, simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';

/** A real SMTP server on loopback that wants a password and offers no TLS. Set `refusals` to make it fail. */
export async function startSmtp(host = '127.0.0.1') {
  const state = {
    signIns: 0,
    refusals: 0,
    received: [] as { to: string[]; mail: ParsedMail; accepted: boolean }[],
  };
  const server = new SMTPServer({
    disabledCommands: ['STARTTLS'],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 100,
    onAuth({ username, password }, _session, done) {
      state.signIns += 1;
      done(password === 'p@ss' ? null : new Error('Wrong password'), { user: username });
    },
    async onData(stream, { envelope }, done) {
      const to = envelope.rcptTo.map(({ address }) => address);
      const mail = await simpleParser(stream);
      const accepted = state.refusals === 0;
      if (!accepted) state.refusals -= 1;
      state.received.push({ to, mail, accepted });
      done(accepted ? null : Object.assign(new Error(`Try ${to} later`), { responseCode: 451 }));
    },
  });
  await once(server.listen(0, host), 'listening');
  return Object.assign(state, {
    url: `smtp://shop:p%40ss@${host}:${(server.server.address() as AddressInfo).port}`,
    close: () => new Promise<void>((resolve) => server.close(resolve)),
  });
}
