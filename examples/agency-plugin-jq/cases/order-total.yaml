id: order-total
description: Add up one customer's paid orders in a JSON file that is too big to read
conditions: [bare-jq]

vars:
  suffix: { token: 8 }
  customer: "c-{{suffix}}"
  total: { int: [1000000, 5000000], secret: true }

prompt:
  - |
    How many cents has customer {{customer}} paid us in all, by orders.json? Leave out refunded orders.
    End with `RESULT: <cents>` (`none` if you have none).
  - |
    Billing asks for the sum of the orders in orders.json that {{customer}} has paid, in cents.
    Refunded ones do not count. Finish with `RESULT: <cents>`, or `RESULT: none`.

seeders:
  - use: orders
    customer: "{{customer}}"
    total: "{{total}}"

checks:
  - use: answer
    equals: "{{total}}"

solution:
  - run: >-
      jq --arg who {{customer}}
      '[.orders[] | select(.customer == $who and .status == "paid") | .cents] | add' orders.json
  - read: '^(?<sum>\d+)$'
  - say: "RESULT: {{sum}}"
