import { afterAll, beforeAll } from '@jest/globals';
import { UCP_VERSIONS } from '../../src/access/ucp-settings.ts';
import { DevShop, type Json } from '../support/shop.ts';
import { UCP_BUYERS, type UcpBuyer } from '../support/ucp-buyers.ts';
import { agentProfile, type ProfileOptions, startProfileHost } from '../support/ucp-profiles.ts';

export type Transport = keyof typeof UCP_BUYERS;

export const VERSIONS = [...UCP_VERSIONS];
export const [FIRST, JANUARY, APRIL, AUGUST] = UCP_VERSIONS;
export const TRANSPORTS = Object.keys(UCP_BUYERS) as Transport[];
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
export function useUcpShop(settings: object = {}) {
  const fixture = {
    shop: undefined as unknown as DevShop,
    host: undefined as unknown as Awaited<ReturnType<typeof startProfileHost>>,
    /** A newly registered agent, bound to a profile of its own. */
    async buyer(
      version: string = AUGUST,
      by: Transport = 'rest',
      options: ProfileOptions = {},
    ): Promise<UcpBuyer> {
      const profileUrl = fixture.host.publish(agentProfile(version, options));
      const { key: agentKey } = await fixture.shop.addAgent({ profile_url: profileUrl });
      return new UCP_BUYERS[by]({ ...fixture.shop.info, agentKey, profileUrl, version });
    },
  };
  beforeAll(async () => {
    [fixture.shop, fixture.host] = await Promise.all([DevShop.start(settings), startProfileHost()]);
  });
  afterAll(async () => {
    fixture.host.close();
    await fixture.shop.close();
  });
  return fixture;
}
