import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { ApiError, call, type SessionAnswer, setSession } from './data/client.ts';
import { useParams } from './data/hooks.ts';
import logo from './logo.svg';
import { Field, Form } from './ui/controls.tsx';
import { Notice } from './ui/parts.tsx';

export function SignIn(): ReactNode {
  const [{ link }, change] = useParams();
  const { mutate, error, isPending } = useMutation({
    mutationFn: (key: string) =>
      call<SessionAnswer>('/session', { method: 'POST', headers: { Authorization: `Bearer ${key.trim()}` } }),
    onSuccess(answer) {
      if (link) change({ link: undefined });
      setSession(answer);
    },
    // The cache would keep the key.
    gcTime: 0,
  });
  const isUnknown = error instanceof ApiError && error.status === 401;
  return (
    <main className="sign-in">
      <title>Sign in · Evertill</title>
      <Form className="card stack" onSend={({ key = '' }) => mutate(key)}>
        <img src={logo} alt="" width={36} height={36} />
        <h1>Sign in to Evertill</h1>
        {link && (
          <Notice tone="warn">That sign-in link has been used. Your key is operatorKey in dev.json.</Notice>
        )}
        <Field
          label="Operator key"
          name="key"
          type="password"
          autoComplete="current-password"
          pattern="[ -~]+"
          required
          autoFocus
        />
        {error && <Notice tone="bad">{isUnknown ? 'This key is not known.' : error.message}</Notice>}
        <button className="primary" disabled={isPending}>
          Sign in
        </button>
      </Form>
    </main>
  );
}
