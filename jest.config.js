export default {
  roots: ['test'],
  testPathIgnorePatterns: [
    'test/browser/',
    'test/contract/',
    ...(process.env.TEST_DATABASE === 'postgres' ? [] : ['test/postgres/']),
  ],
  testMatch: ['**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'esnext' } }] },
  globalSetup: './test/support/global-setup.ts',
  globalTeardown: './test/support/global-teardown.ts',
  testTimeout: 90_000,
  maxWorkers: 2,
};
