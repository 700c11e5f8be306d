import { defineSearchAttributeKey } from '@temporalio/common';

// Search attributes are not encrypted, so none may hold personal data.
export const CHECKOUT_STATUS = defineSearchAttributeKey('CheckoutStatus', 'KEYWORD');
export const PROTOCOL = defineSearchAttributeKey('Protocol', 'KEYWORD');
export const AGENT = defineSearchAttributeKey('Agent', 'KEYWORD');

export const SEARCH_ATTRIBUTES = [CHECKOUT_STATUS, PROTOCOL, AGENT];
