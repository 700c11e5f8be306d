import type { Checkout } from '../../src/checkout/checkout.ts';
import { HttpError } from '../../src/http/http-error.ts';
import type { Result } from '../checkouts.ts';
import { conflict, notFound, refusalError } from './errors.ts';
import type { Version } from './versions.ts';

export type Write = 'create' | 'update' | 'complete' | 'cancel';

/** The session to answer with. Throws the ACP error when there is none. */
export function checkoutIn(result: Result, write: Write, version: Version): Checkout {
  switch (result.kind) {
    case 'ok':
      return result.checkout;
    case 'finished':
      if (write === 'create') throw conflict(version);
      if (write === 'complete' && result.checkout.order) return result.checkout;
      throw new HttpError(
        405,
        'invalid_state',
        `This checkout session is already ${result.checkout.status}.`,
      );
    case 'in_progress': {
      if (result.isOwn) return result.checkout;
      const message = 'A payment for this session is in progress. Try again shortly.';
      throw new HttpError(409, 'idempotency_in_flight', message, { retryAfterSeconds: 1 });
    }
    case 'authentication_needed':
      // Without a way to send a result, the caller needs the session: its message links to the challenge.
      if (!version.threeDs) return result.checkout;
      throw new HttpError(400, 'requires_3ds', 'This payment needs 3D Secure: send authentication_result.', {
        param: '$.authentication_result',
      });
    case 'refused':
      throw refusalError(result.refusal, version);
    case 'conflict':
      throw conflict(version);
    case 'not_found':
      throw notFound('checkout session');
  }
}
