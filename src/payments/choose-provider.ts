import { type Environment, required } from '../config/environment.ts';
import type { ShopConfig } from '../config/shop-schema.ts';
import type { PaymentProvider } from './provider.ts';
import { SandboxProvider } from './sandbox-provider.ts';

export async function chooseProvider(
  { payments }: ShopConfig,
  environment: Environment,
): Promise<PaymentProvider> {
  const common = { merchantId: payments.merchantId, timeoutMs: payments.timeout };
  const neededBy = `the ${payments.provider} provider`;
  if (payments.provider === 'sandbox') {
    return new SandboxProvider({
      ...common,
      url: required(environment, 'EVERTILL_SANDBOX_URL', neededBy),
      key: required(environment, 'EVERTILL_SANDBOX_KEY', neededBy),
    });
  }
  // Stripe's SDK is slow to load, so only a shop that uses it does.
  const { StripeProvider } = await import('./stripe/stripe-provider.ts');
  return new StripeProvider({
    ...common,
    secretKey: required(environment, 'STRIPE_SECRET_KEY', neededBy),
    webhookSecret: required(environment, 'STRIPE_WEBHOOK_SECRET', neededBy),
    apiUrl: environment.STRIPE_API_URL,
  });
}
