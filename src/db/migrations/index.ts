import type { Migration } from '../database.ts';
import { agents } from './agents.ts';
import { assistants } from './assistants.ts';
import { carts } from './carts.ts';
import { catalog } from './catalog.ts';
import { commerce } from './commerce.ts';
import { webConsole } from './console.ts';
import { discovery } from './discovery.ts';
import { feeds } from './feeds.ts';
import { loyalty } from './loyalty.ts';
import { merchant } from './merchant.ts';
import { operations } from './operations.ts';
import { personalData } from './personal-data.ts';
import { promotions } from './promotions.ts';
import { systems } from './systems.ts';
import { risk } from './risk.ts';
import { storefront } from './storefront.ts';
import { telemetry } from './telemetry.ts';
import { ucp } from './ucp.ts';

export const migrations: Migration[] = [
  catalog,
  commerce,
  agents,
  promotions,
  discovery,
  carts,
  feeds,
  loyalty,
  operations,
  telemetry,
  personalData,
  risk,
  ucp,
  systems,
  storefront,
  webConsole,
  merchant,
  assistants,
];
