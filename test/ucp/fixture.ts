import { afterAll, beforeAll } from '@jest/globals';
import { UCP_VERSIONS } from '../../src/access/ucp-settings.ts';
import { DevShop, type Json } from '../support/shop.ts';
import { type Transport, TRANSPORTS } from '../support/ucp-buyers.ts';
import { type ProfileHost, type ProfileOptions, startProfileHost } from '../support/ucp-profiles.ts';

export { type Transport, TRANSPORTS };

export const VERSIONS = [...UCP_VERSIONS];
export const [FIRST, JANUARY, APRIL, AUGUST] = UCP_VERSIONS;
export const EVERY_BINDING = VERSIONS.flatMap((version) => TRANSPORTS.map((by) => [version, by] as const));

export const isJanuary = (version: string) => version < APRIL;

/** An error's code, from whichever shape its version and transport give it. */
export const codeIn = (payload: Json) => payload.code ?? (payload.messages ?? payload.errors)?.[0]?.code;

export const amountOf = ({ totals }: Json, type: string) =>
  totals.find((each: Json) => each.type === type)?.amount;

export const errorsIn = ({ messages }: Json) => messages.filter(({ type }: Json) => type === 'error');

export const WITH_PICKUP = {
  shipping: {
    options: [
      {
        id: 'standard',
        title: 'Standard',
        description: 'By post',
        to: [{ country: 'US' }],
        days: [3, 5],
        price: 5,
      },
      { id: 'express', title: 'Express', to: [{ country: 'US' }], price: 15 },
      {
        id: 'store',
        type: 'pickup',
        title: 'Collect',
        price: 0,
        location: {
          name: 'The store',
          lineOne: '2 Example Street',
          city: 'Austin',
          region: 'TX',
          postalCode: '73301',
          country: 'US',
        },
      },
    ],
  },
};

/** One shop and one profile host for a test file. */
export function useUcpShop(settings: object = {}, env: Record<string, string> = {}) {
  const fixture = {
    shop: undefined as unknown as DevShop,
    host: undefined as unknown as ProfileHost,
    buyer: (version: string = AUGUST, by: Transport = 'rest', options: ProfileOptions = {}) =>
      fixture.shop.addUcpBuyer(fixture.host, version, by, options),
  };
  beforeAll(async () => {
    [fixture.shop, fixture.host] = await Promise.all([DevShop.start(settings, env), startProfileHost()]);
  });
  afterAll(async () => {
    fixture.host.close();
    await fixture.shop.close();
  });
  return fixture;
}
