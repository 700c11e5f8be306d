import type {
  McpUiHostContext,
  McpUiInitializeResult,
  McpUiOpenLinkResult,
} from '@modelcontextprotocol/ext-apps';
import type { Fields, Host, HostListener } from './host.ts';
import { ParentChannel } from './parent-channel.ts';

const PROTOCOL_VERSION = '2026-01-26';

export async function connectMcpApps(listener: HostListener): Promise<Host> {
  let input: Fields = {};
  const applyContext = ({ theme }: McpUiHostContext): void => theme && listener.onTheme(theme);
  const acknowledge = (): void => undefined;
  const channel = new ParentChannel(
    new Map<string, (params: Fields) => void>([
      ['ui/notifications/tool-input', (params) => (input = (params.arguments ?? {}) as Fields)],
      [
        'ui/notifications/tool-result',
        (result) => listener.onOpened(input, (result.structuredContent ?? {}) as Fields),
      ],
      ['ui/notifications/tool-cancelled', () => listener.onOpened(input, {})],
      ['ui/notifications/host-context-changed', applyContext],
      ['ui/resource-teardown', acknowledge],
      ['ping', acknowledge],
    ]),
  );

  const { hostContext } = await channel.request<McpUiInitializeResult>('ui/initialize', {
    protocolVersion: PROTOCOL_VERSION,
    appInfo: { name: 'evertill-shop', version: '1' },
    appCapabilities: { availableDisplayModes: ['inline'] },
  });
  applyContext(hostContext);
  channel.send({ method: 'ui/notifications/initialized' });

  return {
    callTool: (name, args) => channel.request('tools/call', { name, arguments: args }),
    async openLink(url) {
      const { isError } = await channel.request<McpUiOpenLinkResult>('ui/open-link', { url });
      if (isError) throw new Error('The host did not open the link.');
    },
    tellModel: (text) => channel.request('ui/update-model-context', { content: [{ type: 'text', text }] }),
    reportHeight: (height) => channel.send({ method: 'ui/notifications/size-changed', params: { height } }),
  };
}
