import { SEARCH_ATTRIBUTES } from '../temporal/search-attributes.ts';

export interface TemporalServerOptions {
  databaseFile: string;
  port: number;
  uiPort: number;
  codecEndpoint?: string;
}

const DYNAMIC_CONFIG = {
  // By default the task queue is polled 20 times a second, which adds up to 50 ms to every step.
  'history.transferProcessorMaxPollRPS': 1000,
  // A closed workflow cannot be deleted before this checkpoint, which is 30 s apart by default.
  'history.transferProcessorUpdateAckInterval': '3s',
};

export function temporalServerFlags({
  databaseFile,
  port,
  uiPort,
  codecEndpoint,
}: TemporalServerOptions): string[] {
  return [
    ['server', 'start-dev', '--ip', '127.0.0.1', '--port', String(port), '--ui-port', String(uiPort)],
    [
      '--db-filename',
      databaseFile,
      '--sqlite-pragma',
      'journal_mode=wal',
      '--sqlite-pragma',
      'synchronous=2',
    ],
    // Otherwise an erased buyer's histories would stay in the file's free space.
    ['--sqlite-pragma', 'secure_delete=on'],
    ['--log-level', 'error'],
    codecEndpoint ? ['--ui-codec-endpoint', codecEndpoint] : [],
    ...SEARCH_ATTRIBUTES.map(({ name }) => ['--search-attribute', `${name}=Keyword`]),
    ...Object.entries(DYNAMIC_CONFIG).map(([name, value]) => [
      '--dynamic-config-value',
      `${name}=${JSON.stringify(value)}`,
    ]),
  ].flat();
}
