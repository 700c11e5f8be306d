import type { RouterContext } from '@koa/router';
import { z } from 'zod';
import type { Sql } from '../db/database.ts';
import { documentsOf } from '../db/documents.ts';
import { readBytes, readJson, validate } from '../http/body.ts';
import { html } from '../http/html.ts';
import { HttpError } from '../http/http-error.ts';
import { deriveId, randomId } from '../secrets/tokens.ts';
import { factsOf, isCardNumber, verdictFor } from './cards.ts';
import { amountText, sendSandboxPage } from './page.ts';
import type { Sandbox } from './sandbox.ts';
import { type Allowance, findToken, saveToken } from './vault.ts';

const LIFETIME_MS = 30 * 60_000;

const webUrl = z.url({ protocol: /^https?$/ });

const pageRequest = z.object({
  amount: z.int().positive(),
  currency: z.string().length(3).toLowerCase(),
  checkout_session_id: z.string().min(1).max(256),
  return_url: webUrl,
  cancel_url: webUrl,
});

interface CardPage {
  id: string;
  allowance: Allowance;
  returnUrl: string;
  cancelUrl: string;
}

/** The merchant asks for a page on which a buyer's card becomes a token for one amount of one checkout. */
export async function createCardPage(sandbox: Sandbox, ctx: RouterContext): Promise<void> {
  const { amount, return_url, cancel_url, ...scope } = validate(pageRequest, await readJson(ctx));
  const expires_at = new Date(Date.now() + LIFETIME_MS).toISOString();
  const page: CardPage = {
    id: randomId('page'),
    allowance: { ...scope, max_amount: amount, merchant_id: sandbox.merchantId, expires_at },
    returnUrl: return_url,
    cancelUrl: cancel_url,
  };
  await sandbox.database.transaction(
    (sql) => sql`INSERT INTO card_pages (id, document) VALUES (${page.id}, ${JSON.stringify(page)})`,
  );
  ctx.body = { url: `${sandbox.publicUrl}/cards/${page.id}` };
}

export async function showCardPage(sandbox: Sandbox, ctx: RouterContext): Promise<void> {
  send(ctx, await requirePage(sandbox.database.read, ctx.params.id));
}

export async function takeCard(sandbox: Sandbox, ctx: RouterContext): Promise<void> {
  const page = await requirePage(sandbox.database.read, ctx.params.id);
  const typed = new URLSearchParams((await readBytes(ctx)).toString()).get('number') ?? '';
  const number = typed.replace(/[\s-]/g, '');
  if (!isCardNumber(number)) {
    ctx.status = 422;
    return send(ctx, page, 'The card number is not valid.');
  }
  // The same card sent twice, as by a double click, is the same token.
  const id = deriveId(sandbox.key, 'vt', page.id, number);
  await sandbox.database.transaction(async (sql) => {
    if (!(await findToken(sql, id)))
      await saveToken(sql, {
        id,
        allowance: page.allowance,
        verdict: verdictFor(number),
        card: factsOf(sandbox.key, number),
      });
  });
  const back = new URL(page.returnUrl);
  back.searchParams.set('token', id);
  ctx.status = 303;
  ctx.redirect(back.href);
}

function send(ctx: RouterContext, { allowance, cancelUrl }: CardPage, fault?: string): void {
  sendSandboxPage(
    ctx,
    'Sandbox card payment',
    html`<p>This page stands in for a payment provider. No real money moves, so use a test card.</p>
      ${fault && html`<p role="alert">${fault}</p>`}
      <form method="post">
        <label for="number">Card number</label>
        <input id="number" name="number" inputmode="numeric" autocomplete="off" required />
        <button>Pay ${amountText(allowance.max_amount, allowance.currency)}</button>
      </form>
      <ul>
        <li><code>4242 4242 4242 4242</code> is approved</li>
        <li><code>4000 0000 0000 3220</code> needs 3D Secure</li>
        <li><code>4000 0000 0000 0002</code> is declined</li>
      </ul>
      <p><a href="${cancelUrl}">Return to the shop</a></p>`,
  );
}

async function requirePage(sql: Sql, id = ''): Promise<CardPage> {
  const [page] = documentsOf<CardPage>(await sql`SELECT document FROM card_pages WHERE id = ${id}`);
  if (!page) throw new HttpError(404, 'not_found', 'No such card page.');
  return page;
}
