import { migration } from '../migration.ts';

export const telemetry = migration('Telemetry1799000000110', [
  `ALTER TABLE notices ADD COLUMN created_at BIGINT NOT NULL DEFAULT 0`,
]);
