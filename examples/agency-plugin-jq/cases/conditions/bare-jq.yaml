id: bare-jq
description: jq is on PATH, and nothing says so
applies_to: [order-total]

hide: [jq] # the host's own, whose use nobody would see
seeders:
  - use: jq
    data: "{{customer}}"

leaks: [jq]
agency: { use: jq-used }
