# A shop whose prices, stock, shipping, tax and orders live in another service. docs/own-systems.md runs it.
name: Own Systems Example
currency: USD
catalog: catalog.csv

links:
  terms: https://shop.example/terms
  privacy: https://shop.example/privacy

systems:
  stock: http://127.0.0.1:4700/hooks/stock
  shipping: http://127.0.0.1:4700/hooks/shipping
  tax: http://127.0.0.1:4700/hooks/tax # or ./tax.ts, to run it inside Evertill
  orders: http://127.0.0.1:4700/hooks/orders

# ./tax.ts falls back on these. A sample rate, not tax advice.
tax:
  rates:
    - { country: US, region: CA, percent: 7.25 }
