import { type ReactNode, useEffect, useRef } from 'react';

/** The shop widget in its local chat host, which says when the buyer checks out. */
export function Widget({ onCheckout }: { onCheckout: (id: string) => void }): ReactNode {
  const frame = useRef<HTMLIFrameElement>(null);
  useEffect(() => {
    function follow({ source, data }: MessageEvent<{ checkoutId?: string }>): void {
      if (source === frame.current?.contentWindow && data.checkoutId) onCheckout(data.checkoutId);
    }
    addEventListener('message', follow);
    return () => removeEventListener('message', follow);
  }, [onCheckout]);
  return <iframe ref={frame} title="Shop widget" src="/dev/widget" />;
}
