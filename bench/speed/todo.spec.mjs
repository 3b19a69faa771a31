// The flow of todo.md.

import { expect, test } from "@playwright/test";
import { env } from "node:process";

for (let number = 1; number <= Number(env.BENCH_TESTS); number++) {
  test(`todo ${number}`, async ({ page }) => {
    await page.goto(String(env.BENCH_URL));
    for (const item of ["Tea", "Milk", "Bread"]) {
      await page.getByPlaceholder("What needs to be done?").fill(item);
      await page.keyboard.press("Enter");
    }
    await expect(page.getByText(`${env.BENCH_ITEMS_LEFT} items left`)).toBeVisible();
    await page.getByRole("listitem").filter({ hasText: "Milk" }).getByRole("checkbox").check();
    await page.getByRole("link", { name: "Active" }).click();
    await expect(page.locator("#todo-list li")).toHaveCount(2);
    await page.getByText("Clear completed").click();
    await expect(page.getByText("Clear completed")).toBeHidden();
  });
}
