# The shop that `evertill dev` serves by default. Copy this folder to start your own.
name: Evertill Demo Shop
currency: USD
catalog: catalog.csv

links:
  terms: https://shop.example/terms
  privacy: https://shop.example/privacy
  returns: https://shop.example/returns

loyalty:
  pointsPerUnit: 10

# Sample rates, not tax advice.
tax:
  rates:
    - { country: US, region: CA, percent: 7.25 }
    - { country: US, region: NY, percent: 4, shipping: true }
    - { country: US, region: NY, postcodes: ['100*', '101*', '102*'], percent: 8.875, shipping: true }
    - { country: US, region: TX, percent: 6.25, shipping: true }
    - { country: US, region: WA, percent: 6.5, shipping: true }

shipping:
  options:
    - id: standard
      title: Standard shipping
      to: [{ country: US }]
      days: [3, 5]
      price: 4.99
      freeFrom: 100
    - id: express
      title: Express shipping
      to: [{ country: US }]
      days: [1, 2]
      bands:
        - { upToGrams: 2000, price: 14.99 }
        - { upToGrams: 20000, price: 29.99 }
    - id: international
      title: International shipping
      to: [{ country: CA }, { country: GB }, { country: DE }, { country: FR }]
      days: [7, 14]
      price: 19.99

discounts:
  - { code: 10OFF, type: percent, percent: 10, title: 10% off }
  - { code: FIVE, type: fixed, amount: 5, minimum: 20, title: 5 dollars off }
  - { code: SHIPFREE, type: free_shipping, title: Free shipping }
