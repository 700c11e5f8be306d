import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { messageOf, UserError } from '../errors.ts';

const PATIENCE_MS = 30_000;

interface Source {
  /** Holds a read transaction, which goes on seeing the file as it was. */
  reader: Sqlite.Database;
  /** Sees every commit. */
  watcher: Sqlite.Database;
  copy: string;
}

/**
 * Copies SQLite files as they all were at one instant, without holding up their writers. A power cut
 * leaves such a state too, and Evertill recovers from it. Copies from different moments could disagree.
 */
export async function copyAtOneInstant(files: { original: string; copy: string }[]): Promise<void> {
  const connections: Sqlite.Database[] = [];
  const open = (file: string): Sqlite.Database => {
    try {
      const connection = new Sqlite(file, { fileMustExist: true });
      connections.push(connection);
      beginReading(connection).exec('COMMIT');
      return connection;
    } catch (error) {
      throw new UserError(`Cannot read ${file}: ${messageOf(error)}`);
    }
  };
  try {
    const sources = files.map(({ original, copy }) => ({
      reader: open(original),
      watcher: open(original),
      copy,
    }));
    await beginTogether(sources);
    for (const { reader, copy } of sources) await reader.backup(copy);
  } finally {
    for (const connection of connections) connection.close();
  }
}

/** If no file had a commit while the transactions began, they all see the same instant. That takes microseconds. */
async function beginTogether(sources: Source[]): Promise<void> {
  const versions = (): string =>
    sources.map(({ watcher }) => watcher.pragma('data_version', { simple: true })).join();

  for (const giveUpAt = Date.now() + PATIENCE_MS; Date.now() < giveUpAt; await sleep(1)) {
    const before = versions();
    for (const { reader } of sources) beginReading(reader);
    if (versions() === before) return;
    for (const { reader } of sources) reader.exec('COMMIT');
  }
  throw new UserError('The databases never paused between two writes. Try again at a quieter time.');
}

/** A transaction takes its view of the file at its first read. */
function beginReading(connection: Sqlite.Database): Sqlite.Database {
  return connection.exec('BEGIN; SELECT 1 FROM sqlite_schema LIMIT 1');
}
