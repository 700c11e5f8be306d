import { migration } from '../migration.ts';

export const promotions = migration('Promotions1799000000071', [
  `CREATE TABLE competitor_prices (
    product_id TEXT NOT NULL,
    competitor TEXT NOT NULL,
    price BIGINT NOT NULL,
    seen_at BIGINT NOT NULL,
    PRIMARY KEY (product_id, competitor)
  )`,
  `CREATE TABLE daily_offers (day INTEGER NOT NULL, topic TEXT NOT NULL, percent INTEGER NOT NULL, PRIMARY KEY (day, topic))`,
]);
