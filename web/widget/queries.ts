import {
  useMutation,
  type UseMutationResult,
  useQuery,
  useQueryClient,
  type UseQueryOptions,
  type UseQueryResult,
} from '@tanstack/react-query';
import { createContext, useContext } from 'react';
import type { Fields } from './hosts/host.ts';
import type { Answer, CartTool, Shop, ToolName } from './shop.ts';

export const ShopContext = createContext<Shop | undefined>(undefined);

export function useShop(): Shop {
  return useContext(ShopContext) as Shop;
}

export function useTool<Name extends ToolName>(
  name: Name,
  args: Fields = {},
  options: Partial<UseQueryOptions<Answer<Name>>> = {},
): UseQueryResult<Answer<Name>> {
  const shop = useShop();
  return useQuery({ ...options, queryKey: [name, args], queryFn: () => shop.call(name, args) });
}

export type CartChange = UseMutationResult<
  Answer<CartTool>,
  Error,
  { tool: CartTool; product_id: string; quantity?: number }
>;

/** The cart on screen is always one that the shop answered with, never a guess. */
export function useCartChange(): CartChange {
  const [shop, cache] = [useShop(), useQueryClient()];
  const queryKey = ['get_cart', {}];
  return useMutation({
    scope: { id: 'cart' },
    mutationFn: ({ tool, ...args }) => shop.call(tool, args),
    async onSuccess(answer) {
      await cache.cancelQueries({ queryKey });
      cache.setQueryData(queryKey, answer);
    },
    onError: () => cache.invalidateQueries({ queryKey }),
  });
}
