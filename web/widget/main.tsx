import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { App } from './app.tsx';
import { config, root } from './config.ts';
import type { Theme } from './hosts/host.ts';
import { connectMcpApps } from './hosts/mcp-apps.ts';
import { connectOpenAi } from './hosts/openai.ts';
import { openOn } from './navigation.ts';
import { ShopContext } from './queries.ts';
import { Refusal, Shop } from './shop.ts';
import './style.css';

function onTheme(theme: Theme): void {
  document.documentElement.dataset.theme = theme;
}

async function start(): Promise<void> {
  onTheme(matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light');
  const connect = config.bridge === 'openai' ? connectOpenAi : connectMcpApps;
  const host = await connect({ onTheme, onOpened: openOn });
  new ResizeObserver(() => host.reportHeight(Math.ceil(root.getBoundingClientRect().height))).observe(root);

  const retry = (failures: number, error: Error): boolean => failures < 2 && !(error instanceof Refusal);
  const cache = new QueryClient({
    defaultOptions: { queries: { retry, networkMode: 'always' }, mutations: { networkMode: 'always' } },
  });
  createRoot(root).render(
    <ShopContext value={new Shop(host)}>
      <QueryClientProvider client={cache}>
        <App />
      </QueryClientProvider>
    </ShopContext>,
  );
}

start().catch((error: unknown) => {
  console.error(error);
  root.textContent = `${config.name} cannot be shown in this chat.`;
});
