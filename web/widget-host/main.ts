import './no-eval.ts';
import { getToolUiResourceUri, isToolVisibilityModelOnly } from '@modelcontextprotocol/ext-apps/app-bridge';
import type { CallToolResult, ListToolsResult, Tool } from '@modelcontextprotocol/client';
import type { Fields, Theme } from '../widget/hosts/host.ts';
import type { Mount } from './chat.ts';
import { mountMcpApps } from './mcp-apps.ts';
import { mountOpenAi } from './openai.ts';
import './style.css';

const OPENING_TOOL = 'search_products';
const MAX_LOGGED = 100;

const BRIDGES: Record<string, { mount: Mount; uriOf(tool: Tool): unknown; mayCall(tool: Tool): boolean }> = {
  openai: {
    mount: mountOpenAi,
    uriOf: (tool) => tool._meta?.['openai/outputTemplate'],
    mayCall: (tool) => tool._meta?.['openai/widgetAccessible'] === true,
  },
  'mcp-apps': {
    mount: mountMcpApps,
    uriOf: getToolUiResourceUri,
    mayCall: (tool) => !isToolVisibilityModelOnly(tool),
  },
};

const element = <Name extends keyof HTMLElementTagNameMap>(name: Name): HTMLElementTagNameMap[Name] =>
  document.querySelector(name) as HTMLElementTagNameMap[Name];
const control = (name: string): HTMLInputElement =>
  element('form').elements.namedItem(name) as HTMLInputElement;
const isFramed = parent !== window;
const prefersDark = matchMedia('(prefers-color-scheme: dark)');

function chosenTheme(): Theme {
  const { value } = control('theme');
  const theme = value === 'dark' || (value !== 'light' && prefersDark.matches) ? 'dark' : 'light';
  return (document.documentElement.style.colorScheme = theme);
}

function log(what: string, detail: unknown): void {
  const list = element('ol');
  list.prepend(
    Object.assign(document.createElement('li'), { textContent: `${what} ${JSON.stringify(detail)}` }),
  );
  list.children[MAX_LOGGED]?.remove();
}

/** A tab is one conversation, so its cart outlives a reload. */
async function rpc<Result>(method: string, params: Fields): Promise<Result> {
  const chat = sessionStorage.getItem('chat') ?? crypto.randomUUID();
  sessionStorage.setItem('chat', chat);
  const reply = await fetch(
    `/dev/widget/mcp?${new URLSearchParams({ chat, buyer: control('buyer').value })}`,
    {
      method: 'POST',
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }),
    },
  );
  const { result, error } = (await reply.json()) as { result?: Result; error?: { message: string } };
  if (!result) throw new Error(error?.message ?? `The shop answered ${reply.status}.`);
  return result;
}

async function start(): Promise<void> {
  document.body.classList.toggle('framed', isFramed);
  for (const [name, value] of new URLSearchParams(location.search)) {
    if (control(name)) control(name).value = value;
  }
  const bridge = BRIDGES[control('bridge').value];
  if (!bridge) throw new Error('The bridge must be openai or mcp-apps.');
  for (const name of ['bridge', 'buyer']) control(name).onchange = () => element('form').submit();
  chosenTheme();

  const { tools } = await rpc<ListToolsResult>('tools/list', {});
  const uri = bridge.uriOf(tools.find(({ name }) => name === OPENING_TOOL) as Tool);
  const input = { query: control('query').value };
  const [{ contents }, result] = await Promise.all([
    rpc<{ contents: [{ text: string }] }>('resources/read', { uri }),
    rpc<CallToolResult>('tools/call', { name: OPENING_TOOL, arguments: input }),
  ]);
  log(`The model calls ${OPENING_TOOL}`, input);

  const frame = element('iframe');
  const setTheme = await bridge.mount(contents[0].text, {
    frame,
    input,
    result,
    theme: chosenTheme(),
    async callTool(name, args) {
      if (!tools.some((tool) => tool.name === name && bridge.mayCall(tool)))
        throw new Error(`A widget may not call ${name}.`);
      log(`The widget calls ${name}`, args);
      const answer = await rpc<CallToolResult>('tools/call', { name, arguments: args });
      // The console's inspector, when it frames this page, follows the checkout.
      if (isFramed && name === 'start_checkout')
        parent.postMessage(
          { checkoutId: (answer.structuredContent as Fields | undefined)?.checkout_id },
          location.origin,
        );
      return answer;
    },
    openLink(url) {
      if (!/^https?:\/\//.test(url)) return false;
      log('The widget opens', url);
      open(url, '_blank', 'noopener');
      return true;
    },
    tellModel: (context) => log('The model is told', context),
    setHeight: (pixels) => (frame.style.height = `${pixels}px`),
  });
  control('theme').onchange = prefersDark.onchange = () => setTheme(chosenTheme());
}

start().catch((error: unknown) => Object.assign(element('p'), { hidden: false, textContent: String(error) }));
