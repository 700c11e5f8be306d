import type { PostgresServer } from './postgres.ts';

export default async function tearDown() {
  await (globalThis as { postgres?: PostgresServer }).postgres?.close();
}
