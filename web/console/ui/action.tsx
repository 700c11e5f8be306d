import { type ReactNode, useEffect, useId, useRef, useState } from 'react';
import { createPortal } from 'react-dom';
import type { Scope } from '../../../src/access/scopes.ts';
import { useCan, useWriter, type Writer } from '../data/hooks.ts';
import { Form, type Values } from './controls.tsx';
import { Failure } from './parts.tsx';

interface ActionProps<Answer> {
  label: string;
  /** The dialog's title. */
  question: string;
  /** The dialog's button, if not `label`. */
  confirm?: string;
  look?: 'primary' | 'danger';
  scope: Scope;
  method?: string;
  route: string;
  body?: (values: Values) => object;
  /** What will happen, and any fields. */
  children?: ReactNode;
  /** Keeps the dialog open to show the answer. */
  result?: (answer: Answer) => ReactNode;
}

/** A button that asks before it writes. A key without the scope does not see it. */
export function Action<Answer = object>(props: ActionProps<Answer>): ReactNode {
  const [isOpen, setOpen] = useState(false);
  // Outlives the dialog, so that a write whose answer was lost keeps its key.
  const writer = useWriter();
  if (!useCan(props.scope)) return null;
  function open(): void {
    if (!writer.isBusy) writer.reset();
    setOpen(true);
  }
  return (
    <>
      <button type="button" className={props.look === 'primary' ? 'primary' : ''} onClick={open}>
        {props.label}
      </button>
      {isOpen &&
        createPortal(<Dialog {...props} writer={writer} onClose={() => setOpen(false)} />, document.body)}
    </>
  );
}

function Dialog<Answer>(props: ActionProps<Answer> & { writer: Writer; onClose: () => void }): ReactNode {
  const {
    label,
    question,
    confirm = label,
    look,
    method = 'POST',
    route,
    body,
    children,
    result,
    writer,
  } = props;
  const dialog = useRef<HTMLDialogElement>(null);
  const isDone = useRef(false);
  const titleId = useId();
  const [answer, setAnswer] = useState<Answer>();
  useEffect(() => dialog.current?.showModal(), []);
  const close = (): void => dialog.current?.close();

  async function send(values: Values): Promise<void> {
    if (isDone.current) return;
    const sent = await writer.send<Answer>(route, { method, body: body ? body(values) : values });
    if (!sent) return;
    isDone.current = true;
    if (result) setAnswer(sent);
    else close();
  }

  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={props.onClose}>
      <Form onSend={send}>
        <h2 id={titleId}>{question}</h2>
        <div className="stack">
          {answer ? result?.(answer) : children}
          <Failure error={writer.error} />
        </div>
        <footer>
          <button type="button" onClick={close}>
            {answer ? 'Done' : 'Back'}
          </button>
          {!answer && (
            <button className={look ?? 'primary'} aria-disabled={writer.isBusy}>
              {confirm}
            </button>
          )}
        </footer>
      </Form>
    </dialog>
  );
}
