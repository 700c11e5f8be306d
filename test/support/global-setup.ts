import { temporalBinary } from '../../src/dev/temporal-binary.ts';
import { PostgresServer } from './postgres.ts';

export default async function setUp() {
  // Once, before the test files race to install it.
  await temporalBinary(console.log);

  delete process.env.DATABASE_URL;
  if (process.env.TEST_DATABASE !== 'postgres') return;
  const postgres = await PostgresServer.start();
  process.env.TEST_POSTGRES_URL = postgres.url;
  Object.assign(globalThis, { postgres });
}
