import type { Logger } from 'pino';
import type { AgentRuntime } from './agents/runtime.ts';
import type { Search } from './catalog/search/search.ts';
import type { BuyerLinks } from './checkout/links.ts';
import type { Shop } from './config/shop.ts';
import type { Database } from './db/database.ts';
import type { Outbound } from './http/outbound.ts';
import type { Mailer } from './mail/mailer.ts';
import type { Merchant } from './merchant/merchant.ts';
import type { Outbox } from './notices/outbox.ts';
import type { PaymentProvider } from './payments/provider.ts';
import type { Histories } from './personal-data/histories.ts';
import type { Recommender } from './recommendations/recommender.ts';
import type { SuggestionTracking } from './recommendations/tracking.ts';
import type { RiskRuntime } from './risk/runtime.ts';
import type { SigningKeys } from './signing/signing-keys.ts';
import type { Storefront } from './storefront/storefront.ts';
import type { OwnSystems } from './systems/own-systems.ts';
import type { Recorder } from './traffic/recorder.ts';

/** What the API and the activities are given. src/cli/assemble.ts builds it. */
export interface Services extends AgentRuntime {
  shop: Shop;
  /** Derives ids, links and fingerprints. */
  secret: string;
  database: Database;
  provider: PaymentProvider;
  outbox: Outbox;
  outbound: Outbound;
  /** Undefined when mail is not set up. */
  mailer?: Mailer;
  /** Undefined when the shop has connected none. */
  systems?: OwnSystems;
  links: BuyerLinks;
  signingKeys: SigningKeys;
  risk: RiskRuntime;
  recorder: Recorder;
  search: Search;
  recommender: Recommender;
  suggestionTracking: SuggestionTracking;
  storefront: Storefront;
  histories: Histories;
  /** The data folder of `dev`, which also holds mail and Temporal's database. */
  devFolder?: string;
  merchant: Merchant;
  log: Logger;
}
