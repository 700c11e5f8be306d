import { randomId } from '../secrets/tokens.ts';
import type { Admit, MerchantBackend, MerchantSession } from './backend.ts';
import { checkGuardrails } from './guardrails.ts';
import type { Actor, StagedChange } from './records.ts';
import type { Guardrails } from './settings.ts';

export type Intent = Pick<StagedChange, 'kind' | 'reason' | 'starts_at' | 'ends_at'> & { id?: string };

/** What surrounds any `MerchantBackend`: the guardrails, at staging and again on approval. */
export class Merchant {
  constructor(
    readonly backend: MerchantBackend,
    private readonly currency: string,
    private readonly guardrails: Guardrails,
  ) {}

  sessionOf({ id, name }: Actor): MerchantSession {
    return { operator: { id, name }, guardrails: this.guardrails };
  }

  admitting({ operator }: MerchantSession, intent: Intent): Admit {
    return (items) => {
      const change: StagedChange = {
        ...intent,
        id: intent.id ?? randomId('chg'),
        status: 'staged',
        currency: this.currency,
        items: items.filter(({ before, after }) => before !== after),
        staged_by: operator,
        staged_at: new Date().toISOString(),
      };
      checkGuardrails(change, this.guardrails, Date.now());
      return change;
    };
  }

  /** The only way to `applyChange`. No tool calls it, so no model can. */
  async approve(session: MerchantSession, change: StagedChange): Promise<StagedChange> {
    if (change.status === 'staged') checkGuardrails(change, this.guardrails, Date.now());
    return this.backend.applyChange(session, change.id);
  }
}
