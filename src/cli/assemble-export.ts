import { MerchantCourier } from '../../api/admin/order-webhook.ts';
import { type Environment, required } from '../config/environment.ts';
import type { ShopConfig } from '../config/shop-schema.ts';
import { UserError } from '../errors.ts';
import type { Outbound } from '../http/outbound.ts';
import type { Courier } from '../notices/notice.ts';
import { WebhookSender } from '../notices/webhook-sender.ts';
import { MessageCourier } from '../post-purchase/message-courier.ts';
import type { Compose } from '../post-purchase/message.ts';

/** None unless the shop has asked for it, so that no order pays for a notice that nobody wants. */
export function merchantCouriers(
  shop: ShopConfig,
  environment: Environment,
  outbound: Outbound,
  compose: Compose,
): Courier[] {
  const line = (setting: string, url: string): [WebhookSender, string, string[]] => {
    const objection = outbound.objectionTo(url);
    if (objection) throw new UserError(`${setting} in shop.yaml cannot be used. ${objection}.`);
    const secrets = required(environment, 'EVERTILL_ORDER_WEBHOOK_SECRETS', setting);
    return [new WebhookSender(outbound, shop.webhooks.timeout), url, secrets];
  };
  const [orders, messages] = [shop.orderExport.webhookUrl, shop.postPurchase.webhookUrl];
  return [
    ...(orders ? [new MerchantCourier(...line('orderExport.webhookUrl', orders))] : []),
    ...(messages ? [new MessageCourier(...line('postPurchase.webhookUrl', messages), compose)] : []),
  ];
}
