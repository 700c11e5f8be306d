import { temporalBinary } from '../../src/dev/temporal-binary.ts';

// Once, before the test files race to install it.
export default async function installTemporal() {
  await temporalBinary(console.log);
}
