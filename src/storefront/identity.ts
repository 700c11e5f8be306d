import { messageOf } from '../errors.ts';
import { HttpError } from '../http/http-error.ts';

export const CUSTOMER_TOKEN_HEADER = 'Evertill-Customer-Token';

const MAX_CUSTOMER_ID_LENGTH = 255;

/** The customer that the shop's own sign-in vouches for. A bad token is refused, and never taken for a guest. */
export async function customerIn(token: string, secret: string | undefined): Promise<string | undefined> {
  if (!token) return undefined;
  const refusal = (why: string): HttpError =>
    new HttpError(401, 'invalid_customer_token', `The customer's token was refused: ${why}.`, {
      param: CUSTOMER_TOKEN_HEADER,
    });
  if (!secret) throw refusal('the shop has not set EVERTILL_CUSTOMER_SECRET');

  const { jwtVerify } = await import('jose');
  const rules = { algorithms: ['HS256'], requiredClaims: ['sub', 'exp'], clockTolerance: 30 };
  const { payload } = await jwtVerify(token, Buffer.from(secret), rules).catch((error: unknown) => {
    throw refusal(messageOf(error));
  });
  const { sub } = payload;
  if (typeof sub !== 'string' || sub === '' || sub.length > MAX_CUSTOMER_ID_LENGTH)
    throw refusal(`"sub" must be a string of 1 to ${MAX_CUSTOMER_ID_LENGTH} characters`);
  return sub;
}
