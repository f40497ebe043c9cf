import { defineConfig } from "@playwright/test";

export default defineConfig({
  // The tests reset one application, so they take turns.
  workers: 1,
  timeout: 120_000,
  use: { actionTimeout: 15_000 },
});
