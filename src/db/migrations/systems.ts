import { migration } from '../migration.ts';

export const systems = migration('Systems1799000000067', [
  `CREATE TABLE hand_overs (order_id TEXT PRIMARY KEY, stage TEXT NOT NULL)`,
  `CREATE TABLE hand_over_tallies (product_id TEXT PRIMARY KEY, sold BIGINT NOT NULL, settled BIGINT NOT NULL)`,
]);
