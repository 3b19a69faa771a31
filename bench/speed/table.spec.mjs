// The flow of table.py.

import { expect, test } from "@playwright/test";
import { env } from "node:process";

test("ship five orders", async ({ page }) => {
  await page.goto(String(env.BENCH_URL));
  for (const number of [4999, 17, 2500, 1234, 3777]) {
    const row = page.getByRole("row").filter({ hasText: `Order ${String(number).padStart(6, "0")}` });
    await row.getByRole("button", { name: "Ship" }).click();
    await expect(row).toContainText("sent");
  }
});
