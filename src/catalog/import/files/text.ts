import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { TextDecoder } from 'node:util';
import { messageOf, UserError } from '../../../errors.ts';

const MAX_FILE_BYTES = 2 ** 30;
const HEAD_LENGTH = 2 ** 18;

export interface TextFile {
  /** Enough of the start to tell the format by. */
  head: string;
  /** The whole text, head included. It can be read once. */
  chunks: AsyncIterable<string>;
  close(): Promise<unknown>;
}

export interface TextOptions {
  file: string;
  encoding?: string;
}

export async function openText(options: TextOptions, onRead: (fraction: number) => void): Promise<TextFile> {
  const rest = decode(options, onRead);
  let head = '';
  while (head.length < HEAD_LENGTH) {
    const next = await rest.next();
    if (next.done) break;
    head += next.value;
  }
  async function* chunks(): AsyncGenerator<string> {
    yield head;
    yield* rest;
  }
  return { head, chunks: chunks(), close: () => rest.return(undefined) };
}

async function* decode(
  { file, encoding = 'utf-8' }: TextOptions,
  onRead: (fraction: number) => void,
): AsyncGenerator<string> {
  try {
    const { size } = await stat(file);
    if (size > MAX_FILE_BYTES) throw new Error('it is larger than 1 GB');
    const decoder = new TextDecoder(encoding, { fatal: true });
    const stream = createReadStream(file);
    for await (const bytes of stream) {
      yield decoder.decode(bytes as Buffer, { stream: true });
      onRead(Math.min(1, stream.bytesRead / size));
    }
    yield decoder.decode();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_ENCODING_INVALID_ENCODED_DATA') {
      throw new UserError(`The file cannot be read: ${messageOf(error)}.`);
    }
    throw new UserError(
      `The file is not ${encoding} text. Unpack it or save it as "CSV UTF-8", or name its encoding, ` +
        'such as --encoding windows-1252 or --encoding utf-16le.',
    );
  }
}
