import type { Client } from '@temporalio/client';
import type { Conversations } from '../src/assistants/conversations.ts';
import type { Carts } from '../src/carts/carts.ts';
import type { AcpBuyer } from '../src/client/acp-buyer.ts';
import type { Rates } from '../src/limits/rates.ts';
import type { Services } from '../src/services.ts';
import type { EncryptionCodec } from '../src/temporal/codec.ts';
import type { Checkouts } from './checkouts.ts';
import type { Settlements } from './settlements.ts';

export interface ApiOptions extends Services {
  client: Client;
  codec: EncryptionCodec;
  operatorKey: string;
  /** Under `dev`, the secret in the link that signs in to the console once. */
  signInToken?: string;
  /** The Temporal Web UI, whose pages may call the codec server. */
  temporalUiUrl?: string;
  /** Under `dev`, a secret path on which the Web UI, which has no sign-in there, can decode payloads. */
  codecToken?: string;
  /** Under `dev`, the agent that the widget's local host page shops as. */
  widgetHostAgent?: string;
  /** Serves only the shopping tools, with their widget, and the buyer's pages. */
  isTunnel?: boolean;
  /** Under `dev`, the agent that the risk simulator and the console buy as. */
  devBuyer?: AcpBuyer;
}

/** What every route is given. */
export interface Api extends ApiOptions {
  carts: Carts;
  checkouts: Checkouts;
  rates: Rates;
  conversations: Conversations;
  settlements: Settlements;
}
