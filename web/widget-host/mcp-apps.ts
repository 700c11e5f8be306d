import { AppBridge, PostMessageTransport } from '@modelcontextprotocol/ext-apps/app-bridge';
import type { Mount } from './chat.ts';

/** The standard's own host side, which checks every message against its schemas and takes only the frame's. */
export const mountMcpApps: Mount = async (html, chat) => {
  const bridge = new AppBridge(
    null,
    { name: 'evertill-local-host', version: '1' },
    { serverTools: {}, openLinks: {}, updateModelContext: { text: {} } },
    { hostContext: { theme: chat.theme } },
  );
  bridge.oncalltool = ({ name, arguments: args = {} }) => chat.callTool(name, args);
  bridge.onopenlink = ({ url }) => Promise.resolve({ isError: !chat.openLink(url) });
  bridge.onupdatemodelcontext = (context) => {
    chat.tellModel(context);
    return Promise.resolve({});
  };
  bridge.addEventListener('sizechange', ({ height }) => height && chat.setHeight(height));
  bridge.addEventListener('initialized', () => {
    void bridge.sendToolInput({ arguments: chat.input }).then(() => bridge.sendToolResult(chat.result));
  });

  const widget = chat.frame.contentWindow as Window;
  await bridge.connect(new PostMessageTransport(widget, widget));
  chat.frame.srcdoc = html;
  return (theme) => bridge.setHostContext({ theme });
};
