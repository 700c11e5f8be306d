import type { CallToolResult } from '@modelcontextprotocol/client';
import type { Fields, Host, HostListener, Theme } from './host.ts';

export interface OpenAiGlobals {
  theme: Theme;
  toolInput: Fields | null;
  toolOutput: Fields | null;
}

/** The part of the Apps SDK's `window.openai` that the widget uses. */
export interface OpenAi extends OpenAiGlobals {
  callTool(name: string, args: Fields): Promise<CallToolResult & { meta?: Fields }>;
  openExternal(link: { href: string }): unknown;
  setWidgetState(state: Fields): unknown;
  notifyIntrinsicHeight?(pixels: number): unknown;
}

declare global {
  interface Window {
    openai: OpenAi;
  }
}

export function connectOpenAi(listener: HostListener): Promise<Host> {
  let isOpened = false;
  function readGlobals(): void {
    const { theme, toolInput, toolOutput } = window.openai;
    listener.onTheme(theme);
    if (isOpened || !toolOutput) return;
    isOpened = true;
    listener.onOpened(toolInput ?? {}, toolOutput);
  }
  addEventListener('openai:set_globals', readGlobals);
  readGlobals();

  return Promise.resolve({
    async callTool(name, args) {
      const { meta, ...result } = await window.openai.callTool(name, args);
      return { _meta: meta, ...result };
    },
    openLink: async (href) => void (await window.openai.openExternal({ href })),
    tellModel: async (modelContent) => await window.openai.setWidgetState({ modelContent }),
    reportHeight: (pixels) => void window.openai.notifyIntrinsicHeight?.(pixels),
  });
}
