export const TASK_QUEUE = 'evertill';
export const VIEW_QUERY = 'view';
export const TRACE_HEADER = 'traceparent';

export function checkoutWorkflowId(checkoutId: string): string {
  return `checkout-${checkoutId}`;
}

export function settlementWorkflowId(checkoutId: string): string {
  return `settlement-${checkoutId}`;
}

export function workflowUrl(uiUrl: string, namespace: string, workflowId: string): string {
  return `${uiUrl}/namespaces/${namespace}/workflows/${workflowId}`;
}
