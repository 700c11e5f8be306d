import Sparkles from 'lucide-react/dist/esm/icons/sparkles';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { path } from '../../data/client.ts';
import { useApi, useParams, useWriter } from '../../data/hooks.ts';
import type { Change, Conversation, Page, Transcript, Turn } from '../../data/types.ts';
import { Composer, type Options, Select } from '../../ui/controls.tsx';
import { dateText, words } from '../../ui/format.tsx';
import { Badge, Empty, Failure, Heading, Loaded, Notice } from '../../ui/parts.tsx';
import { ChangeView } from './change.tsx';

const EXAMPLES = ['How did we do this week?', 'What is running low?', 'Which orders need me?'];
const WHILE_WRITING_MS = 400;

export function AssistantPage(): ReactNode {
  const [{ conversation: id }, change] = useParams();
  const [isWriting, setWriting] = useState(false);
  const transcript = useApi<Transcript>(path`/conversations/${id ?? ''}`, {
    enabled: !!id,
    everyMs: isWriting ? WHILE_WRITING_MS : 15_000,
  });
  const writer = useWriter();
  const body = useRef<HTMLDivElement>(null);
  const last = transcript.data?.turns.at(-1);

  useEffect(() => {
    setWriting(last?.status === 'running');
    body.current?.scrollTo(0, body.current.scrollHeight);
  }, [last]);

  async function say(text: string): Promise<boolean> {
    if (isWriting) return false;
    const conversationId = id ?? (await writer.send<Conversation>('/conversations'))?.id;
    if (!conversationId) return false;
    change({ conversation: conversationId });
    return !!(await writer.send(path`/conversations/${conversationId}/messages`, { body: { text } }));
  }

  return (
    <>
      <Heading title="Assistant">
        <ConversationPicker id={id} onChange={(conversation) => change({ conversation })} />
      </Heading>
      <section className="panel assistant" aria-label="Conversation">
        <div ref={body} className="panel-body chat" role="log" aria-busy={isWriting} tabIndex={0}>
          {id ? (
            <Loaded from={transcript}>
              {({ turns }) => turns.map((turn) => <TurnView key={turn.id} turn={turn} />)}
            </Loaded>
          ) : (
            <div className="opening">
              <Empty icon={Sparkles} title="Ask about your shop">
                The assistant reads sales, stock and orders. A change that it proposes waits for your
                approval.
              </Empty>
              <div className="row">
                {EXAMPLES.map((text) => (
                  <button key={text} onClick={() => void say(text)}>
                    {text}
                  </button>
                ))}
              </div>
            </div>
          )}
          <Failure error={writer.error} />
        </div>
        <Composer
          label="Message to the assistant"
          placeholder="Ask a question, or for a change"
          maxLength={4000}
          isBusy={isWriting || writer.isBusy}
          onSend={say}
        />
      </section>
    </>
  );
}

function ConversationPicker({ id, onChange }: { id?: string; onChange: (id: string) => void }): ReactNode {
  const latest = useApi<Page<Conversation>>('/conversations', { query: { limit: 20 }, everyMs: 60_000 });
  const options: Options = latest.data?.data.map((each) => [each.id, dateText(each.created_at)]) ?? [];
  if (id && !options.some(([each]) => each === id)) options.unshift([id, 'This conversation']);
  return (
    <Select
      label="Conversation"
      value={id}
      options={[['', 'New conversation'], ...options]}
      onChange={onChange}
    />
  );
}

function TurnView({ turn: { message, reply, status, error, tools, change_ids } }: { turn: Turn }): ReactNode {
  return (
    <>
      <p className="said">{message}</p>
      {tools.length > 0 && (
        <div className="row">
          {tools.map(({ name, error }, at) => (
            <Badge key={at} tone={error ? 'warn' : 'plain'}>
              {words(name)}
              {error && ': refused'}
            </Badge>
          ))}
        </div>
      )}
      {reply ? <p className="reply">{reply}</p> : status === 'running' && <p className="muted">Working…</p>}
      {status === 'failed' && <Notice tone="bad">{error ?? 'The assistant did not finish.'}</Notice>}
      {change_ids.map((id) => (
        <StagedChange key={id} id={id} />
      ))}
    </>
  );
}

function StagedChange({ id }: { id: string }): ReactNode {
  return (
    <div className="card">
      <Loaded from={useApi<Change>(path`/changes/${id}`, { everyMs: 15_000 })}>
        {(change) => <ChangeView change={change} />}
      </Loaded>
    </div>
  );
}
