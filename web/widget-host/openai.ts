import type { Fields } from '../widget/hosts/host.ts';
import type { OpenAi, OpenAiGlobals } from '../widget/hosts/openai.ts';
import type { Mount } from './chat.ts';

type Method = Exclude<keyof OpenAi, keyof OpenAiGlobals>;

interface Call {
  id: number;
  method: Method;
  args: unknown[];
}

interface Reply {
  id?: number;
  result?: unknown;
  error?: string;
  globals?: Partial<OpenAiGlobals>;
}

/** Simulates `window.openai`: a script in the frame turns each call into a message to this page. */
export const mountOpenAi: Mount = (html, chat) => {
  const widget = chat.frame.contentWindow as Window;
  // The frame's origin is opaque, so it cannot be named.
  const send = (reply: Reply): void => widget.postMessage(reply, '*');
  const methods: Record<Method, (...args: never[]) => unknown> = {
    callTool: (name: string, args: Fields) => chat.callTool(name, args),
    openExternal: ({ href }: { href: string }) => chat.openLink(href),
    setWidgetState: (state: Fields) => chat.tellModel(state),
    notifyIntrinsicHeight: (pixels: number) => chat.setHeight(pixels),
  };

  async function answer({ id, method, args }: Call): Promise<void> {
    try {
      send({ id, result: await methods[method](...(args as never[])) });
    } catch (error) {
      send({ id, error: String(error) });
    }
  }
  addEventListener('message', ({ source, data }: MessageEvent<Call>) => {
    if (source === widget) void answer(data);
  });

  const globals = { theme: chat.theme, toolInput: chat.input, toolOutput: null };
  const args = JSON.stringify([globals, Object.keys(methods), location.origin]).replaceAll('<', '\\u003c');
  // As in ChatGPT, the widget may be on screen before the tool's output is.
  chat.frame.onload = () =>
    send({ globals: { toolOutput: (chat.result.structuredContent ?? {}) as Fields } });
  chat.frame.srcdoc = html.replace('<head>', () => `<head><script>(${String(install)})(...${args})</script>`);
  return Promise.resolve((theme) => send({ globals: { theme } }));
};

/** Runs in the frame, from its source text, so it may use nothing else of this module. */
function install(globals: OpenAiGlobals, methods: Method[], hostOrigin: string): void {
  const waiting = new Map<number | undefined, (reply: Reply) => void>();
  let lastId = 0;
  const call = (method: Method, args: unknown[]): Promise<unknown> =>
    new Promise((resolve, reject) => {
      const id = ++lastId;
      waiting.set(id, ({ result, error }) => (error ? reject(new Error(error)) : resolve(result)));
      parent.postMessage({ id, method, args }, hostOrigin);
    });
  const calls = methods.map((method) => [method, (...args: unknown[]) => call(method, args)]);
  window.openai = { ...globals, ...Object.fromEntries(calls) } as OpenAi;

  addEventListener('message', ({ source, origin, data }: MessageEvent<Reply>) => {
    if (source !== parent || origin !== hostOrigin) return;
    waiting.get(data.id)?.(data);
    waiting.delete(data.id);
    if (!data.globals) return;
    Object.assign(window.openai, data.globals);
    dispatchEvent(new CustomEvent('openai:set_globals', { detail: { globals: data.globals } }));
  });
}
