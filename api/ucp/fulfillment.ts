import { z } from 'zod';
import type {
  Address,
  Checkout,
  CheckoutPatch,
  CheckoutRequest,
  Person,
} from '../../src/checkout/checkout.ts';
import type { Shop } from '../../src/config/shop.ts';
import { type FulfillmentOption, selectedOption } from '../../src/pricing/quote.ts';
import { timeOf } from '../admin/route.ts';
import { hasDistinctIds, listOf, text, withIds } from './fields.ts';
import { postalAddressOf, postalAddressSchema, readAddress, readPerson } from './people.ts';
import type { Version } from './versions.ts';

export const METHOD_PATH = '$.fulfillment.methods[0]';
const MAX_DESTINATIONS = 20;
const TOGETHER = 'All physical items travel together, so send at most one';

const method = z
  .object({
    id: text,
    type: z.enum(['shipping', 'pickup']),
    line_item_ids: z.array(z.unknown()).describe('Not needed: the method covers every physical line.'),
    destinations: listOf(postalAddressSchema.extend({ id: text.optional() }), MAX_DESTINATIONS).refine(
      hasDistinctIds,
      'Each destination needs an id of its own',
    ),
    selected_destination_id: text,
    groups: listOf(z.object({ id: text, selected_option_id: text }).partial(), 1, TOGETHER),
  })
  .partial();

export const fulfillmentSchema = z.object({ methods: listOf(method, 1, TOGETHER).optional() });

interface Destination {
  id: string;
  address?: Address;
  recipient?: Person;
}

/** Kept in `extras`. The selected destination is only an id here: its address is the request's own. */
interface Choice {
  type: 'shipping' | 'pickup';
  destinations: Destination[];
  selected?: number;
}

export type FulfillmentPatch = Pick<
  CheckoutPatch,
  'address' | 'recipient' | 'fulfillmentOptionId' | 'preselectShipping' | 'extras'
>;

/** The agent's choice, with the address as it now is, since the buyer's page may have supplied or changed it. */
export function choiceIn({ extras, address, recipient }: CheckoutRequest): Choice {
  const kept = (extras?.ucpFulfillment ?? { type: 'shipping', destinations: [] }) as Choice;
  if (!address) return { ...kept, selected: undefined };
  const selected = kept.selected ?? kept.destinations.length;
  const current = { id: kept.destinations[selected]?.id, address, recipient };
  const destinations = kept.destinations.toSpliced(selected, 1, current as Destination);
  return { type: 'shipping', destinations: withIds(destinations, 'dest'), selected };
}

/** Undefined when the selected destination is neither among those sent nor in `earlier`. */
export function readFulfillment(
  given: z.output<typeof fulfillmentSchema> | undefined,
  { shipping }: Shop,
  earlier?: CheckoutRequest,
): FulfillmentPatch | undefined {
  const { id, type = id, selected_destination_id: selectedId, ...sent } = given?.methods?.[0] ?? {};
  const stores = shipping.options.filter((option) => option.type === 'pickup').map((option) => option.id);
  const patchOf = (choice: Choice, optionId?: string, destination?: Destination): FulfillmentPatch => ({
    address: destination?.address ?? null,
    recipient: destination?.recipient ?? null,
    fulfillmentOptionId: optionId ?? null,
    preselectShipping: true,
    extras: { ucpFulfillment: choice },
  });

  if (type === 'pickup' || (type !== 'shipping' && selectedId && stores.includes(selectedId))) {
    if (stores.length === 0 || (selectedId && !stores.includes(selectedId))) return undefined;
    return patchOf({ type: 'pickup', destinations: [] }, selectedId ?? (stores[1] ? undefined : stores[0]));
  }

  const destinations =
    sent.destinations === undefined && earlier
      ? choiceIn(earlier).destinations
      : withIds(sent.destinations ?? [], 'dest').map((each): Destination => {
          return { id: each.id, address: readAddress(each), recipient: readPerson(each) };
        });
  const wanted = selectedId ?? (destinations.length === 1 ? destinations[0]?.id : undefined);
  const destination = destinations.find((each) => each.id === wanted);
  if (wanted !== undefined && !destination) return undefined;
  const choice: Choice = {
    type: 'shipping',
    destinations: destinations.map((each) => (each === destination ? { id: each.id } : each)),
    selected: destination && destinations.indexOf(destination),
  };
  return patchOf(choice, sent.groups?.[0]?.selected_option_id, destination);
}

export function fulfillmentOf({ request, quote }: Checkout, version: Version): object {
  const line_item_ids = quote.lines.filter((line) => !line.digital).map((line) => line.id);
  if (line_item_ids.length === 0) return { methods: [] };

  const option = selectedOption(quote);
  const choice = choiceIn(request);
  const stores = quote.options.filter(({ type }) => type === 'pickup');
  const isPickup = (option?.type ?? choice.type) === 'pickup';
  const options = quote.options.filter((each) =>
    isPickup ? each === option : each.type === 'shipping' || each.type === 'local_delivery',
  );
  const destinations = isPickup
    ? stores.map((store) => storeOf(store, version))
    : choice.destinations.map(({ id, address = {}, recipient }) => ({
        id,
        type: version.typedFulfillment ? 'shipping_address' : undefined,
        ...postalAddressOf(address, version, recipient),
      }));
  const group = {
    id: 'group_1',
    line_item_ids,
    options: options.map((each) => optionOf(each, version)),
    selected_option_id: option?.id,
  };
  const type = isPickup ? 'pickup' : 'shipping';
  return {
    methods: [
      {
        id: type,
        type,
        line_item_ids,
        destinations: destinations.length > 0 ? destinations : undefined,
        selected_destination_id: isPickup ? option?.id : choice.destinations[choice.selected ?? -1]?.id,
        groups: options.length > 0 ? [group] : undefined,
      },
    ],
    available_methods: stores[0] && ['shipping', 'pickup'].map((each) => ({ type: each, line_item_ids })),
  };
}

function storeOf({ id, title, location = {} }: FulfillmentOption, version: Version): object {
  const address = postalAddressOf({ ...location, name: undefined }, version);
  // Before destinations had a type, one with both an id and a name matched two branches of the schema's oneOf.
  return version.typedFulfillment
    ? { id, type: 'business_location', name: location.name ?? title, address }
    : { id, ...address };
}

function optionOf(option: FulfillmentOption, version: Version): object {
  const { id, title, description, carrier, earliestAt, latestAt, price } = option;
  return {
    id,
    title,
    description: description && version.typedFulfillment ? { plain: description } : description || undefined,
    carrier,
    earliest_fulfillment_time: timeOf(earliestAt),
    latest_fulfillment_time: timeOf(latestAt),
    totals: [{ type: 'total', amount: price }],
  };
}
