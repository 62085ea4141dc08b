// `cargo xtask test` builds the site, and sets the variables.
import { defineConfig } from "@playwright/test";

const QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"];
const CHROMIUM = { launchOptions: { executablePath: process.env.CHROMIUM, args: QUIET } };
/** An ordinary Firefox is driven by WebDriver BiDi. Without one, Playwright's own copy is taken. */
const FIREFOX = {
  browserName: "firefox",
  channel: process.env.FIREFOX && "moz-firefox",
  launchOptions: { executablePath: process.env.FIREFOX },
} as const;

export default defineConfig({
  testDir: "tests/browser",
  outputDir: "target/browser-tests",
  reporter: "list",
  timeout: 90_000,
  expect: { timeout: 20_000 },
  workers: 2,
  fullyParallel: true,
  globalSetup: "./tests/browser/setup.ts",
  use: {
    baseURL: process.env.IR3LAB_URL,
    viewport: { width: 1440, height: 900 },
  },
  projects: [
    { name: "chromium", testMatch: "*.spec.ts", use: CHROMIUM },
    { name: "firefox", testMatch: "*.spec.ts", grep: /@main/, use: FIREFOX },
    { name: "bench", testMatch: "*.bench.ts", use: CHROMIUM },
  ],
});
