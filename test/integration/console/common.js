// What the browser tests share. console_test.go starts the servers, and sets the variables.
const assert = require('node:assert/strict');
const { execFileSync, spawn } = require('node:child_process');
const { once } = require('node:events');
const { after, test } = require('node:test');
const { chromium } = require('playwright-core');

const { CHROMIUM, CONSOLE_URL, MPPD, PGPASSWORD } = process.env;
const sizes = { desktop: { width: 1280, height: 800 }, phone: { width: 390, height: 800 } };
const browser = chromium.launch({ executablePath: CHROMIUM });
after(async () => (await browser).close());

/** Runs SQL as the administrator, and returns the rows. */
const sql = (text) => JSON.parse(execFileSync(MPPD, ['sql', '--format', 'json', '-c', text], { encoding: 'utf8' }) || '[]');

/** Starts a client that runs until it is stopped or the test ends. */
function start(t, text) {
  const child = spawn(MPPD, ['sql', '-c', text], { stdio: ['pipe', 'ignore', 'ignore'] });
  const ended = once(child, 'exit');
  const stop = async () => {
    child.stdin.destroy();
    child.kill();
    await ended;
  };
  t.after(stop);
  return { input: child.stdin, ended, stop };
}

/** Waits for the request whose text has a mark to be active, and returns its number. */
async function active(mark) {
  for (;;) {
    const [found] = sql(`SELECT request_id FROM sys.dm_pdw_exec_requests WHERE end_time IS NULL AND session_id <> SESSION_ID() AND command LIKE '%${mark}%'`);
    if (found) return found.request_id;
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

/** Logs in, by keyboard alone. */
async function logIn(page, user = 'admin', password = PGPASSWORD) {
  await page.locator('[name=user]:focus').waitFor();
  await page.keyboard.insertText(user);
  await page.keyboard.press('Tab');
  await page.keyboard.insertText(password);
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Log out' }).waitFor();
  await page.waitForLoadState();
}

/** Presses Tab until an element has the focus, and then Enter. */
async function reach(page, locator, key = 'Tab') {
  await locator.waitFor();
  for (let presses = 0; !(await locator.evaluate((e) => e === document.activeElement)); presses++) {
    assert.ok(presses < 300, `the keyboard does not reach ${locator}`);
    await page.keyboard.press(key);
  }
  await page.keyboard.press('Enter');
}

/** Opens a page that fails the test on a script's error, a breach of the content policy, or a request to another host. */
async function newPage(t, options = {}) {
  const context = await (await browser).newContext({ baseURL: CONSOLE_URL, viewport: sizes.desktop, ...options });
  const page = await context.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()));
  page.on('request', (request) => /^(blob:)?http:\/\/127\.0\.0\.1:/.test(request.url()) || faults.push(request.url()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  return page;
}

async function open(t, path, options) {
  const page = await newPage(t, options);
  await page.goto(path);
  await logIn(page);
  return page;
}

/** Defines a test for a mouse at each width, and one for the keyboard. It gets a page, and the way to press a control. */
function everyWay(name, path, body) {
  const click = (locator) => locator.click();
  for (const [size, viewport] of Object.entries(sizes)) {
    test(`${name}, on a ${size}`, async (t) => body(await open(t, path, { viewport }), click, t));
  }
  test(`${name}, by keyboard`, async (t) => {
    const page = await open(t, path);
    await body(page, (locator) => reach(page, locator), t);
  });
}

const see = (page, text) => page.getByText(text).filter({ visible: true }).first().waitFor();
const button = (page, name) => page.getByRole('button', { name, exact: true }).first();
const link = (page, name) => page.getByRole('link', { name, exact: true }).first();

module.exports = { active, assert, button, everyWay, link, logIn, newPage, open, see, sizes, sql, start, test };
