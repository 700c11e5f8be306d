import type { Context } from 'koa';
import { html, type Html } from '../http/html.ts';
import { formatMoney, isCurrency } from '../money/currency.ts';

/** The sandbox takes any three letters as a currency. */
export function amountText(amount: number, lowerCaseCurrency: string): string {
  const currency = lowerCaseCurrency.toUpperCase();
  return isCurrency(currency) ? formatMoney(amount, currency) : `${amount} ${currency}`;
}

export function sendSandboxPage(
  ctx: Pick<Context, 'set' | 'type' | 'body'>,
  title: string,
  content: Html,
): void {
  ctx.set({
    'Cache-Control': 'no-store',
    'Referrer-Policy': 'no-referrer',
    'Content-Security-Policy': "default-src 'none'; style-src 'unsafe-inline'",
  });
  ctx.type = 'html';
  ctx.body = html`<!doctype html>
    <html lang="en">
      <head>
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title}</title>
        <style>
          :root {
            color-scheme: light dark;
            background: Canvas;
          }
          body {
            font: 1rem/1.5 system-ui;
            max-width: 28rem;
            margin: 3rem auto;
            padding: 0 1rem;
          }
          a {
            color: inherit;
          }
          label {
            display: block;
            font-weight: 600;
          }
          input,
          button {
            font: inherit;
            padding: 0.6rem 1rem;
            border: 1px solid #888;
            border-radius: 0.5rem;
          }
          input {
            box-sizing: border-box;
            width: 100%;
            margin-bottom: 1rem;
          }
          button {
            margin: 0 0.5rem 0.5rem 0;
            background: CanvasText;
            color: Canvas;
          }
          [role='alert'] {
            border-left: 4px solid #d33;
            padding-left: 0.75rem;
          }
        </style>
      </head>
      <body>
        <main>
          <h1>${title}</h1>
          ${content}
        </main>
      </body>
    </html>`.text;
}
