import type { MerchantBackend } from './backend.ts';
import { analysisTools, readingTools } from './reading-tools.ts';
import { stagingTools } from './staging-tools.ts';
import type { MerchantTool } from './tool.ts';

export const MERCHANT_RULES =
  'Amounts are in major units. A null figure is unknown, and is not zero: say what its note says. Every write is only staged, and takes effect when an operator approves it, which you cannot do for them. Never say that a staged change has been made.';

export function merchantToolsOf(backend: MerchantBackend): MerchantTool[] {
  return [...readingTools, ...(backend.executeAnalysisQuery ? analysisTools : []), ...stagingTools];
}
