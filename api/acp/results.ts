import type { Checkout } from '../../src/checkout/checkout.ts';
import { HttpError } from '../../src/http/http-error.ts';
import type { Refusal } from '../../src/pricing/quote.ts';
import type { Result } from '../checkouts.ts';

export type Operation = 'create' | 'update' | 'complete' | 'cancel';

export function notFound(): HttpError {
  return new HttpError(404, 'not_found', 'There is no such checkout session.');
}

/** The session to answer with. Throws the ACP error when there is none. */
export function checkoutIn(result: Result, operation: Operation): Checkout {
  switch (result.kind) {
    case 'ok':
      return result.checkout;
    case 'finished':
      if (operation === 'create') throw conflict();
      if (operation === 'complete' && result.checkout.order) return result.checkout;
      throw new HttpError(
        405,
        'invalid_state',
        `This checkout session is already ${result.checkout.status}.`,
      );
    case 'in_progress':
      if (result.isOwn) return result.checkout;
      throw new HttpError(
        409,
        'idempotency_in_flight',
        'A payment for this session is in progress. Try again shortly.',
        {
          retryAfterSeconds: 1,
        },
      );
    case 'authentication_needed':
      throw new HttpError(400, 'requires_3ds', 'This payment needs 3D Secure: send authentication_result.', {
        param: '$.authentication_result',
      });
    case 'refused':
      throw refusalError(result.refusal);
    case 'conflict':
      throw conflict();
    case 'not_found':
      throw notFound();
  }
}

function conflict(): HttpError {
  return new HttpError(
    409,
    'idempotency_conflict',
    'This Idempotency-Key was used for a different request.',
    {
      param: 'Idempotency-Key',
    },
  );
}

function refusalError({ code, itemIndex, text }: Refusal): HttpError {
  return itemIndex === undefined
    ? new HttpError(400, code, text, { param: code === 'total_too_large' ? '$.items' : '$' })
    : new HttpError(400, 'invalid_item_id', text, { param: `$.items[${itemIndex}].id` });
}
