import type { Middleware } from 'koa';
import type { Shop } from '../../src/config/shop.ts';

const PATH = /^\/mcp\/key\/([\w-]+)$/;

/** Some chat hosts take a URL and no header. With `widget.keyInUrl`, /mcp/key/{key} is /mcp with that agent's key. */
export function takingKeyFromUrl({ widget }: Shop): Middleware {
  return (ctx, next) => {
    const key = widget.keyInUrl && PATH.exec(ctx.path)?.[1];
    if (key) {
      ctx.headers.authorization = `Bearer ${key}`;
      ctx.path = '/mcp';
    }
    return next();
  };
}
