// Gives each test a fresh application, logged in and at its start screen, and fails the test on an
// uncaught exception or a 5xx reply. With BASE_URL set, the server there is used as it is.

import { test as base, expect } from "@playwright/test";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pattern, secret } from "./actions.js";
import { application, logIn } from "./application.js";

/**
 * @typedef {object} Application
 * @property {string} url `{port}` is a free port, here and in `server`.
 * @property {string[]} origins
 * @property {boolean} offline Whether other hosts are cut off.
 * @property {string | null} browser Used if it exists and CHROMIUM_PATH is not set.
 * @property {{width: number, height: number}} viewport
 * @property {boolean} trustCertificate
 * @property {{workingDir: string, seedDir: string | null, restore: {from: string, to: string}[],
 *   start: string[] | null, reset: string[] | null, timeout: number}} server
 * @property {{url: string | null, origins: string[], cookies: Record<string, string>,
 *   headers: Record<string, string>, basicAuth: {user: string, variable: string} | null}} login
 *   Cookies and headers name the environment variables that hold their values.
 */

/**
 * @typedef {object} Faults
 * @property {(message: string) => void} tolerate Expects a fault; `#` stands for any data.
 * @property {() => Promise<void>} expectNone Waits for late faults, and expects none.
 */

/** @typedef {{url: URL, fill: (template: string) => string}} Server */

/** How long after an action a fault is still put down to it. */
const AFTERMATH_MS = 1000;

const { browser, login } = application;

async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (listener.address());
  await once(listener.close(), "close");
  return String(port);
}

/** @param {URL} url */
async function knock(url) {
  const port = Number(url.port || (url.protocol === "https:" ? 443 : 80));
  const socket = connect(port, url.hostname.replace(/[[\]]/g, ""));
  await once(socket, "connect").finally(() => socket.destroy());
}

/**
 * Ends a server, and whatever it has started.
 * @param {import("node:child_process").ChildProcess} server
 */
async function stop(server) {
  if (!server.pid) return;
  const ended = server.exitCode === null && !server.signalCode && once(server, "exit");
  try {
    if (process.platform !== "win32") process.kill(-server.pid, "SIGKILL");
    else execFileSync("taskkill", ["/T", "/F", "/PID", String(server.pid)]);
  } catch {
    // It has ended by itself.
  }
  await ended;
}

/** @param {(server: Server) => Promise<void>} use */
async function serve(use) {
  const { workingDir: cwd, seedDir, restore, start, reset, timeout } = application.server;
  const [port, dir] = [await freePort(), mkdtempSync(join(tmpdir(), "regression-"))];
  const fill = (/** @type {string} */ text) =>
    text.replaceAll("{port}", port).replaceAll("{dir}", dir);
  const url = new URL(fill(application.url));
  let server;
  try {
    if (seedDir) cpSync(seedDir, dir, { recursive: true });
    for (const { from, to } of restore) {
      rmSync(resolve(cwd, fill(to)), { recursive: true, force: true });
      cpSync(resolve(cwd, fill(from)), resolve(cwd, fill(to)), { recursive: true });
    }
    if (start) {
      const [program, ...words] = start.map(fill);
      server = spawn(program, words, { cwd, detached: true, stdio: "ignore" });
      await expect(() => knock(url), "the server listens").toPass({ timeout, intervals: [100] });
    }
    if (reset) execFileSync(fill(reset[0]), reset.slice(1).map(fill), { cwd, timeout });
    await use({ url, fill });
    expect(server?.signalCode || server?.exitCode || 0, "how the server ended").toBe(0);
  } finally {
    if (server) await stop(server);
    rmSync(dir, { recursive: true, force: true });
  }
}

/**
 * Sends the login's secrets to the application alone, and cuts off other hosts if it is offline.
 * @param {import("@playwright/test").BrowserContext} context
 * @param {Server} server
 */
async function confine(context, { url, fill }) {
  const own = [url, ...application.origins.map((origin) => new URL(fill(origin)))];
  const known = [...own, ...login.origins.map((origin) => new URL(fill(origin)))];
  const secrets = (/** @type {Record<string, string>} */ variables) =>
    Object.entries(variables).map(([name, variable]) => [name, secret(variable)]);
  const headers = Object.fromEntries(secrets(login.headers));
  await context.addCookies(
    secrets(login.cookies).map(([name, value]) => ({ name, value, url: url.origin })),
  );
  await context.route("**", (route) => {
    const { origin, hostname } = new URL(route.request().url());
    if (own.some((it) => it.origin === origin))
      return route.continue({ headers: { ...route.request().headers(), ...headers } });
    const isCutOff = application.offline && !known.some((it) => it.hostname === hostname);
    return isCutOff ? route.abort() : route.continue();
  });
}

/** @type {import("@playwright/test").Fixtures<{server: Server, faults: Faults}, {},
 *   import("@playwright/test").PlaywrightTestArgs & import("@playwright/test").PlaywrightTestOptions,
 *   import("@playwright/test").PlaywrightWorkerOptions>} */
const fixtures = {
  launchOptions: [
    ({ launchOptions }, use) => {
      const found = browser && existsSync(browser) ? browser : undefined;
      return use({ executablePath: process.env.CHROMIUM_PATH ?? found, ...launchOptions });
    },
    { scope: "worker" },
  ],
  viewport: application.viewport,
  ignoreHTTPSErrors: application.trustCertificate,

  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from it.
  server: ({}, use) => {
    if (!process.env.BASE_URL) return serve(use);
    const url = new URL(process.env.BASE_URL);
    return use({ url, fill: (text) => text.replaceAll("{port}", url.port) });
  },

  httpCredentials: ({ server }, use) => {
    if (!login.basicAuth) return use(undefined);
    const { user, variable } = login.basicAuth;
    return use({ username: user, password: secret(variable), origin: server.url.origin });
  },

  faults: [
    async ({ page, context, server }, use) => {
      /** @type {string[]} */
      const met = [];
      /** @type {RegExp[]} */
      const tolerated = [];
      const check = () => {
        const unexpected = met.splice(0).filter((fault) => !tolerated.some((it) => it.test(fault)));
        expect(unexpected, "faults of the application").toEqual([]);
      };
      context.on("weberror", (report) => met.push(String(report.error())));
      context.on("response", (reply) => {
        const { origin, pathname } = new URL(reply.url());
        if (reply.status() >= 500 && origin === server.url.origin)
          met.push(`HTTP ${reply.status()} from ${pathname}`);
      });

      await confine(context, server);
      if (login.url !== null) {
        await page.goto(new URL(login.url, server.url).href);
        await logIn(page);
      }
      await page.goto(server.url.href);
      await use({
        tolerate: (message) => void tolerated.push(new RegExp(pattern(message, "#", ".*"))),
        async expectNone() {
          await page.waitForTimeout(AFTERMATH_MS);
          await expect(page.locator("html"), "the page still answers").toBeAttached();
          check();
        },
      });
      check();
    },
    { auto: true },
  ],
};

export const test = base.extend(fixtures);
export { expect };
