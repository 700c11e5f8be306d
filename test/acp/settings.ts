const location = {
  name: 'Test Store',
  lineOne: '2 Example Street',
  city: 'Sacramento',
  region: 'CA',
  postalCode: '95814',
  country: 'US',
};

/** Shop settings with one option of each kind. */
export const FULFILLMENT = {
  shipping: {
    options: [
      { id: 'standard', title: 'Standard', to: [{ country: 'US' }], price: '4.99' },
      {
        id: 'express',
        title: 'Express',
        description: 'By air',
        carrier: 'Post',
        to: [{ country: 'US' }],
        days: [1, 2],
        price: 14.99,
      },
      { id: 'counter', type: 'pickup', title: 'Collect', location, days: [0, 1], price: 0 },
      {
        id: 'courier',
        type: 'local_delivery',
        title: 'Courier',
        to: [{ country: 'US', region: 'CA' }],
        days: [0, 1],
        price: 9,
      },
    ],
  },
};
