import { MerchantCourier } from '../../api/admin/order-webhook.ts';
import { type Environment, required } from '../config/environment.ts';
import type { ShopConfig } from '../config/shop-schema.ts';
import { UserError } from '../errors.ts';
import type { Outbound } from '../http/outbound.ts';
import type { Courier } from '../notices/notice.ts';
import { WebhookSender } from '../notices/webhook-sender.ts';

/** None unless the shop has asked for it, so that no order pays for a notice that nobody wants. */
export function merchantCouriers(shop: ShopConfig, environment: Environment, outbound: Outbound): Courier[] {
  const url = shop.orderExport.webhookUrl;
  if (!url) return [];
  const objection = outbound.objectionTo(url);
  if (objection) throw new UserError(`orderExport.webhookUrl in shop.yaml cannot be used. ${objection}.`);
  const secrets = required(environment, 'EVERTILL_ORDER_WEBHOOK_SECRETS', 'orderExport.webhookUrl');
  return [new MerchantCourier(new WebhookSender(outbound, shop.webhooks.timeout), url, secrets)];
}
