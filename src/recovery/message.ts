import { html } from '../http/html.ts';
import type { Message } from '../mail/mailer.ts';

/** It quotes nothing that a caller wrote, so it cannot carry a stranger's words to someone's inbox. */
export function recoveryMessage(
  shopName: string,
  link: string,
  hasFailed: boolean,
  code?: string,
): Omit<Message, 'id' | 'to'> {
  const opening = hasFailed
    ? `Your payment to ${shopName} did not go through, and nothing was charged.`
    : `You left a purchase at ${shopName} unfinished.`;
  const offer = code && `The code ${code} is added for you.`;
  const stop = `${link}/stop`;
  const page = html`<!doctype html>
    <html lang="en">
      <body
        style="font: 16px/1.5 system-ui, sans-serif; max-width: 480px; margin: 24px auto; padding: 0 16px"
      >
        <p>${opening} ${offer}</p>
        <p><a href="${link}">Finish your purchase</a></p>
        <p>
          <small><a href="${stop}">Stop these reminders</a></small>
        </p>
      </body>
    </html>`;
  return {
    subject: `Finish your purchase from ${shopName}`,
    text: `${[opening, offer, `Finish your purchase here:\n${link}`, `To stop these reminders:\n${stop}`].filter(Boolean).join('\n\n')}\n`,
    html: page.text,
    headers: {
      'Auto-Submitted': 'auto-generated',
      'List-Unsubscribe': `<${stop}>`,
      'List-Unsubscribe-Post': 'List-Unsubscribe=One-Click',
    },
  };
}
