import type { ReactNode } from 'react';
import { useApi, useParams } from '../../data/hooks.ts';
import { Segments, Select } from '../../ui/controls.tsx';

export type Wire = Record<'protocol' | 'version' | 'transport', string>;
type Offer = Record<'versions' | 'transports', string[]>;

export interface WireChoice {
  wire: Wire;
  offer: Offer;
}

/** How the simulated buyer speaks. What the address leaves open is the newest version, over REST. */
export function useWire(enabled: boolean): WireChoice | undefined {
  const [{ version = '', transport = '', ...params }] = useParams();
  const protocol = params.protocol === 'ucp' ? 'ucp' : 'acp';
  const offer = useApi<Record<string, Offer>>('/buyer/wires', { enabled, everyMs: 60_000 }).data?.[protocol];
  if (!offer) return undefined;
  const wire = {
    protocol,
    version: offer.versions.includes(version) ? version : (offer.versions.at(-1) ?? ''),
    transport: offer.transports.includes(transport) ? transport : 'rest',
  };
  return { wire, offer };
}

export function WireSwitch({ wire, offer }: WireChoice): ReactNode {
  const [, change] = useParams();
  const bound = (name: keyof Wire, values: string[]): Omit<Parameters<typeof Select>[0], 'label'> => ({
    value: wire[name],
    options: values.map((value) => [value, value.toUpperCase()]),
    onChange: (value) => change({ [name]: value }),
  });
  return (
    <div className="row">
      <Segments label="Protocol" {...bound('protocol', ['acp', 'ucp'])} />
      <Select label="Version" {...bound('version', offer.versions.toReversed())} />
      <Select label="Transport" {...bound('transport', offer.transports)} />
    </div>
  );
}
