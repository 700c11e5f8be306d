import { Readable } from 'node:stream';
import type { Context } from 'koa';

const KEEP_ALIVE_MS = 10_000;

export interface StreamEvent {
  event: string;
  data: object;
}

/** An answer in server-sent events. The source yields undefined while it waits, so that it can be stopped meanwhile. */
export class EventStream {
  constructor(private readonly events: AsyncIterable<StreamEvent | undefined>) {}

  sendTo(ctx: Context): void {
    ctx.set({ 'Cache-Control': 'no-store', 'X-Accel-Buffering': 'no' });
    ctx.type = 'text/event-stream';
    ctx.body = Readable.from(this.lines(ctx));
  }

  private async *lines(ctx: Context): AsyncGenerator<string> {
    let sentAt = -Infinity;
    for await (const next of this.events) {
      if (!ctx.writable) return;
      if (!next && Date.now() - sentAt < KEEP_ALIVE_MS) continue;
      yield next ? `event: ${next.event}\ndata: ${jsonLine(next.data)}\n\n` : ':\n\n';
      sentAt = Date.now();
    }
  }
}

/** JSON leaves these two as they are, and some readers end a line at them. */
function jsonLine(data: object): string {
  return JSON.stringify(data).replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029');
}
