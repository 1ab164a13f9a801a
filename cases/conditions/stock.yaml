id: stock
description: The agent's CLI as shipped, with nothing hidden and nothing added
as_shipped: true
