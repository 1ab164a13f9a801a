import { definePlugin } from "agency";
import { jqSeeder } from "./jq-seeder.ts";
import { jqUsed } from "./jq-used.ts";
import { ordersSeeder } from "./orders-seeder.ts";
import { pythonista } from "./pythonista.ts";

export default definePlugin({
  name: "jq",
  api: 1,
  agents: [pythonista],
  seeders: [ordersSeeder, jqSeeder],
  checks: [jqUsed],
  cases: ["../cases"],
});
