import type { z } from 'zod';
import type { cardShape, purchaseShape } from '../../../api/admin/buyer.ts';
import type { listingShape, timelineShape } from '../../../api/admin/checkouts.ts';
import type { importShape } from '../../../api/admin/imports.ts';
import type { overviewShape } from '../../../api/admin/overview.ts';
import type { productView } from '../../../api/admin/products.ts';
import type { decisionShape, incidentShape } from '../../../api/admin/risk-views.ts';
import type { runShape, tallyShape } from '../../../api/admin/run-view.ts';
import type { exchangeShape } from '../../../api/admin/traffic.ts';
import type { conversationShape, transcriptShape, turnShape } from '../../../api/conversations/views.ts';
import type { changeSchema } from '../../../src/merchant/records.ts';

export type { PageOf as Page } from '../../../api/admin/route.ts';

export type Change = z.output<typeof changeSchema>;
export type CheckoutListing = z.output<typeof listingShape>;
export type Conversation = z.output<typeof conversationShape>;
export type Decision = z.output<typeof decisionShape>;
export type Exchange = z.output<typeof exchangeShape>;
export type ImportReport = z.output<typeof importShape>;
export type Incident = z.output<typeof incidentShape>;
export type Overview = z.output<typeof overviewShape>;
export type Product = z.output<typeof productView>;
export type ProductCard = z.output<typeof cardShape>;
export type Run = z.output<typeof runShape>;
export type RunTally = z.output<typeof tallyShape>;
export type SimulatedPurchase = z.output<typeof purchaseShape>;
export type Timeline = z.output<typeof timelineShape>;
export type Transcript = z.output<typeof transcriptShape>;
export type Turn = z.output<typeof turnShape>;

type Fields = Record<string, string | undefined>;

export interface Purchase {
  id: string;
  status: string;
  total: number;
  totals: Record<string, number>;
  agent_id: string;
  protocol: string;
  buyer?: Fields;
  recipient?: Fields;
  address?: Fields;
  fulfillment?: { title: string };
  lines: {
    id: string;
    product_id: string;
    title: string;
    quantity: number;
    unit_price: number;
    subtotal: number;
  }[];
  created_at: string;
}

export interface Checkout extends Purchase {
  order_id?: string;
  problems: string[];
  setback?: string;
  expires_at: string;
}

export interface Order extends Purchase {
  checkout_session_id: string;
  payment: {
    id: string;
    provider: string;
    status: string;
    amount: number;
    refunded: number;
    refundable: number;
  };
  shipments: {
    id: string;
    carrier?: string;
    tracking_number?: string;
    shipped_at: string;
    delivered_at?: string;
  }[];
  refunds: { id: string; amount: number; status: string; reason?: string; created_at: string }[];
  dispute?: { status: string; amount: number };
  review?: { decision_id: string; until: string };
  cancel_reason?: string;
}

export interface Agent {
  id: string;
  name: string;
  disabled: boolean;
  webhook_url?: string;
  profile_url?: string;
  created_at: string;
}

export interface Pause {
  id: string;
  kind: 'shop' | 'agent' | 'product';
  target?: string;
  reason?: string;
}
