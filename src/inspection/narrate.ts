import type { Pass } from '../backoff.ts';
import type { Checkout, CheckoutPatch } from '../checkout/checkout.ts';
import { CHALLENGE_UNANSWERED, summaryOf } from '../checkout/summary.ts';
import { formatMoney } from '../money/currency.ts';
import type { OperatorRequest } from '../orders/operator-commands.ts';
import type { Authorization } from '../payments/provider.ts';
import type { Quote, Refusal } from '../pricing/quote.ts';
import type { Screening } from '../risk/screening.ts';
import type { Happening, Step } from './happenings.ts';

// Every line is built from named fields and never from a whole payload, so no token or personal data can get into one.

export interface Cause {
  code: string;
  text: string;
}

export interface Line {
  text: string;
  /** Set when this went wrong. */
  trouble?: Cause;
  /** The checkout as its caller was shown it. */
  checkout?: Checkout;
}

const PSP_CALLS = ['authorizePayment', 'resolvePayment', 'authenticatePayment', 'lookUpPayment'];
const REQUEST_FIELDS = [
  'buyer',
  'recipient',
  'address',
  'billingAddress',
  'fulfillmentOptionId',
  'discountCodes',
] as const;

export function narrate(happening: Happening): Line[] {
  switch (happening.kind) {
    case 'request':
      return [{ text: `Request: ${requestText(happening.name, happening.input)}` }];
    case 'answer':
      return answerLines(happening.output);
    case 'signal':
      return signalLines(happening.name, happening.input);
    case 'step':
      return stepLines(happening);
    case 'timer':
      return [{ text: `Timer: ${happening.summary}` }];
    case 'fault':
      return [{ text: happening.text, trouble: { code: 'workflow_fault', text: happening.text } }];
    case 'end':
      return typeof happening.output === 'string' ? [{ text: `End: ${happening.output}` }] : [];
  }
}

function requestText(name: string, input: unknown): string {
  const { command, body } = input as Partial<OperatorRequest> & { body?: CheckoutPatch & { token?: string } };
  if (command)
    return `operator's ${command.kind}${'amount' in command && command.amount ? ` of ${command.amount}` : ''}`;
  const parts = [
    ...(body?.items?.map(({ quantity, productId }) => `${quantity} x ${productId}`) ?? []),
    ...REQUEST_FIELDS.filter((field) => body?.[field]),
    ...(body?.token ? ['a token'] : []),
  ];
  return parts.length > 0 ? `${name}, with ${parts.join(', ')}` : name;
}

function answerLines(output: unknown): Line[] {
  const { outcome } = (output ?? {}) as {
    outcome?: { kind: string; checkout?: Checkout; refusal?: Refusal; cause?: string };
  };
  if (!outcome) return [];
  const { kind, checkout, refusal, cause = 'The database failed' } = outcome;
  if (!checkout) {
    const trouble = refusal ?? {
      code: kind,
      text: `${cause}, so the caller was told to try again.`,
    };
    return [{ text: `Answer: ${trouble.text}`, trouble: { code: trouble.code, text: trouble.text } }];
  }
  const text = summaryOf(checkout);
  const trouble = checkout.setback?.kind === 'total_changed' ? { code: 'total_changed', text } : undefined;
  return [{ text: `Answer: ${text}`, checkout, trouble }];
}

function signalLines(name: string, input: unknown): Line[] {
  if (name === 'paymentChanged') return [{ text: `Signal: the PSP reports a change to ${String(input)}` }];
  if (name !== 'authenticationResult') return [];
  const { outcome } = (input as { authentication: { outcome?: string } }).authentication;
  if (!outcome) return [{ text: 'Signal: the agent reports that 3DS was passed' }];
  const text = `3DS failed: the agent reported the outcome "${outcome}".`;
  return [{ text: `Signal: ${text}`, trouble: { code: 'authentication_failed', text } }];
}

function stepLines({ name, summary, attempts, retriedAfter, result, failure }: Step): Line[] {
  const isPspCall = PSP_CALLS.includes(name);
  const title = summary || name;
  const lines: Line[] = [];
  if (retriedAfter) {
    const soFar = result || failure ? `It took ${attempts} tries` : `Try ${attempts} is under way`;
    const text = `${isPspCall ? "The PSP's answer was unknown" : 'A try failed'}: ${retriedAfter}. ${soFar}.`;
    lines.push({
      text: `${title}. ${text}`,
      trouble: { code: isPspCall ? 'outcome_unknown' : 'retried', text },
    });
  }
  // The timer of a challenge also fires after it was answered, so only the void shows that it ran out.
  if (name === 'voidPayment' && summary.endsWith(CHALLENGE_UNANSWERED)) {
    const text = 'Nobody answered the 3DS challenge in time.';
    lines.push({ text, trouble: { code: 'challenge_expired', text } });
  }
  if (failure && isPspCall) {
    const text = `The PSP's answer was unknown: ${failure}.`;
    return [...lines, { text: `${title}. ${text}`, trouble: { code: 'outcome_unknown', text } }];
  }
  if (failure)
    return [...lines, { text: `${title}: failed: ${failure}`, trouble: { code: 'failed', text: failure } }];
  if (!result) return retriedAfter ? lines : [{ text: `${title}: under way` }];

  const outcomes = isPspCall
    ? [authorizationLine(result.value as Authorization)]
    : resultLines(name, result.value);
  return [...lines, ...outcomes.map((line) => ({ ...line, text: `${title}: ${line.text}` }))];
}

function authorizationLine(authorization: Authorization): Line {
  if (authorization.kind === 'approved') return { text: `the PSP approved ${authorization.paymentId}` };
  if (authorization.kind === 'challenged')
    return { text: `the PSP wants 3DS for ${authorization.paymentId}` };
  const { code, detail } = authorization.decline;
  const text = `The PSP declined it (${code}): ${detail}`;
  return { text, trouble: { code, text } };
}

function resultLines(name: string, value: unknown): Line[] {
  if (typeof value === 'string') return [{ text: value }];
  const { steps, quote, text, reason, risk } = (value ?? {}) as Partial<
    Pass & { quote: Quote; text: string; reason: string; risk: Screening }
  >;
  if (steps) {
    const troubleIn = (step: string): Cause | undefined =>
      /: (refused|unknown|failed)\b/.test(step) ? { code: 'settlement_trouble', text: step } : undefined;
    return steps.map((step) => ({ text: step, trouble: troubleIn(step) }));
  }
  if (reason)
    return [{ text: reason, trouble: { code: 'order_not_placed', text: `No order, because ${reason}.` } }];
  if (!quote) return [{ text: text ?? 'done' }];

  const [problem] = quote.problems;
  const total = `the total is ${formatMoney(quote.totals.total, quote.currency)}`;
  // A problem is only trouble once the caller tries to pay.
  const trouble = problem && name === 'reserveStock' ? { code: problem.code, text: problem.text } : undefined;
  const priced = { text: [`${total}.`, ...quote.problems.map((each) => each.text)].join(' '), trouble };
  return risk && risk.action !== 'ALLOW' ? [priced, riskLine(risk)] : [priced];
}

function riskLine({ action, text }: Screening): Line {
  const trouble = action === 'BLOCK' ? { code: 'blocked', text: `Risk says ${text}.` } : undefined;
  return { text: `risk says ${text}`, trouble };
}
