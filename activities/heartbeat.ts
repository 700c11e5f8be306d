import { Context } from '@temporalio/activity';

const EVERY_MS = 500;

/** Lets Temporal tell a slow call from a dead worker within seconds. A quick call sends no heartbeat at all. */
export async function heartbeating<Result>(work: () => Promise<Result>): Promise<Result> {
  const context = Context.current();
  const timer = setInterval(() => context.heartbeat(), EVERY_MS);
  try {
    return await work();
  } finally {
    clearInterval(timer);
  }
}
