// Logs in to the console at CONSOLE_URL and checks each page. With SCREENSHOTS, it saves them in that directory.
const { chromium } = require('playwright-core');

(async () => {
  const { CHROMIUM, CONSOLE_URL, PASSWORD, SCREENSHOTS } = process.env;
  const browser = await chromium.launch({ executablePath: CHROMIUM });
  try {
    const page = await browser.newPage({ viewport: { width: 1150, height: 620 } });
    const check = async (name, selector) => {
      await page.locator(selector).first().waitFor();
      if (SCREENSHOTS) await page.screenshot({ path: `${SCREENSHOTS}/${name}.png` });
    };
    await page.goto(CONSOLE_URL);
    await page.getByLabel('Login').fill('admin');
    await page.getByLabel('Password').fill(PASSWORD);
    await page.getByRole('button', { name: 'Log in' }).click();
    await check('requests', 'td.Completed');
    await page.locator('tr', { hasText: 'by customer' }).getByRole('link').click();
    await check('plan', '.move:has-text("ShuffleMoveOperation")');
    await page.getByRole('link', { name: 'Tables' }).click();
    await check('tables', 'svg.skewed');
    await page.getByRole('link', { name: 'Advice' }).click();
    await page.getByText('Script', { exact: true }).first().click();
    await check('advice', 'pre:has-text("CREATE TABLE")');
    await page.getByRole('button', { name: 'Log out' }).click();
    await check('login', 'form.login');
  } finally {
    await browser.close();
  }
})();
