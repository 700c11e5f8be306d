import ArrowLeftRight from 'lucide-react/dist/esm/icons/arrow-left-right';
import { type ReactNode, useState } from 'react';
import { useApi, useSession } from '../../data/hooks.ts';
import type { Exchange, Page } from '../../data/types.ts';
import { Segments } from '../../ui/controls.tsx';
import { shortId, Time } from '../../ui/format.tsx';
import { Badge, CopyButton, Empty, Facts, Json, Loaded } from '../../ui/parts.tsx';
import { curlOf } from './curl.ts';

export const LIVE_MS = 1500;

export function Traffic({ checkoutId }: { checkoutId?: string }): ReactNode {
  const query = { checkout_session_id: checkoutId, limit: 50 };
  return (
    <div className="panel-body">
      <Loaded from={useApi<Page<Exchange>>('/traffic', { query, everyMs: LIVE_MS })}>
        {({ data }) =>
          data.length === 0 ? (
            <Empty
              icon={ArrowLeftRight}
              title={checkoutId ? 'No requests are kept for this checkout' : 'No requests yet'}
            >
              Agents' latest ACP and UCP requests appear here with the shop's answers, redacted.
            </Empty>
          ) : (
            <Exchanges
              key={checkoutId}
              exchanges={checkoutId ? data.toReversed() : data}
              latestId={checkoutId && data[0]?.id}
            />
          )
        }
      </Loaded>
    </div>
  );
}

/** One is open at a time: the latest, until the reader chooses. */
function Exchanges({ exchanges, latestId }: { exchanges: Exchange[]; latestId?: string }): ReactNode {
  const [chosenId, choose] = useState<string>();
  const openId = chosenId ?? latestId;
  return exchanges.map((exchange) => {
    const { id, method, path, status, latency_ms, at, request, response } = exchange;
    const isOpen = id === openId;
    const hasFailed = status >= 400 || Object.hasOwn(Object(response.body) as object, 'error');
    return (
      <div key={id} className="entry">
        <button aria-expanded={isOpen} onClick={() => choose(isOpen ? '' : id)}>
          <Badge tone={hasFailed ? 'bad' : 'good'}>{status}</Badge>
          <code>
            <b>{method}</b> {shortId(path)} <b>{operationOf(request.body)}</b>
          </code>
          <small>{latestId ? `${latency_ms} ms` : <Time at={at} as="clock" />}</small>
        </button>
        {isOpen && <Messages exchange={exchange} />}
      </div>
    );
  });
}

interface RpcCall {
  method?: unknown;
  params?: { name?: unknown; message?: { parts?: { data?: { action?: unknown } }[] } };
}

/** MCP and A2A send everything to one path. */
function operationOf(body: unknown): string {
  const { method, params } = Object(body) as RpcCall;
  const name = params?.name ?? params?.message?.parts?.[0]?.data?.action ?? method;
  return typeof name === 'string' ? name.replace('a2a.ucp.', '') : '';
}

function Messages({ exchange }: { exchange: Exchange }): ReactNode {
  const [side, setSide] = useState('response');
  const { shop } = useSession();
  // The widget's local host names its chat in a query, which is not kept.
  const isRepeatable = !exchange.path.startsWith('/dev/');
  const { headers, body } = side === 'request' ? exchange.request : exchange.response;
  return (
    <div className="stack">
      <div className="between">
        <Segments
          label="Message"
          value={side}
          options={[
            ['request', 'Request'],
            ['response', 'Response'],
          ]}
          onChange={setSide}
        />
        {isRepeatable && <CopyButton text={curlOf(shop.url, exchange)} label="Copy as curl" showsLabel />}
      </div>
      <div className="headers">
        <Facts of={headers} />
      </div>
      {body !== undefined && <Json of={body} />}
    </div>
  );
}
