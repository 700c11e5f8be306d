import type { RouterContext } from '@koa/router';
import type { Sql } from '../db/database.ts';
import { readBytes } from '../http/body.ts';
import { html } from '../http/html.ts';
import { HttpError } from '../http/http-error.ts';
import { type Entry, findChallenged, saveEntry } from './ledger.ts';
import { amountText, sendSandboxPage } from './page.ts';
import type { Sandbox } from './sandbox.ts';
import { approve, failChallenge } from './transitions.ts';

export async function showChallenge(sandbox: Sandbox, ctx: RouterContext): Promise<void> {
  const { intent, returnUrl } = await requireChallenge(sandbox.database.read, ctx.params.id);
  const amount = amountText(intent.amount, intent.currency);
  const content =
    intent.status === 'requires_action'
      ? html`<p><strong>${sandbox.merchantId}</strong> asks for <strong>${amount}</strong>.</p>
          <form method="post">
            <button name="result" value="pass">Pass authentication</button>
            <button name="result" value="fail">Fail authentication</button>
          </form>`
      : html`<p>This challenge is over. The payment of ${amount} is ${intent.status}.</p>
          ${returnUrl !== undefined && html`<p><a href="${returnUrl}">Return to the shop</a></p>`}`;

  const preface = html`<p>This page stands in for the buyer's bank. No real money moves.</p>`;
  sendSandboxPage(ctx, 'Sandbox 3D Secure', html`${preface}${content}`);
}

export async function answerChallenge(sandbox: Sandbox, ctx: RouterContext): Promise<void> {
  const result = new URLSearchParams((await readBytes(ctx)).toString()).get('result');
  if (result !== 'pass' && result !== 'fail')
    throw new HttpError(400, 'invalid', 'result must be pass or fail.');

  const { returnUrl } = await sandbox.database.transaction(async (sql) => {
    const entry = await requireChallenge(sql, ctx.params.id);
    if (entry.intent.status === 'requires_action') {
      await saveEntry(sql, result === 'pass' ? approve(entry) : failChallenge(entry, 'The buyer failed 3DS'));
      await sandbox.events.announce(sql, entry.intent.id);
    }
    return entry;
  });
  ctx.status = 303;
  ctx.redirect(returnUrl ?? ctx.path);
}

async function requireChallenge(sql: Sql, id = ''): Promise<Entry> {
  const entry = await findChallenged(sql, id);
  if (!entry) throw new HttpError(404, 'not_found', 'No such challenge.');
  return entry;
}
