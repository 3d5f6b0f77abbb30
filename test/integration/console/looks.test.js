// Every page, at each width and in each scheme, must fit its window and have legible text.
const { active, assert, button, logIn, newPage, see, sizes, sql, start, test } = require('./common.js');

const revenue = `SELECT category, COUNT(*) AS sales, SUM(amount) AS revenue
FROM sales JOIN product ON product.product_id = sales.product_id
GROUP BY category ORDER BY revenue DESC;`;

sql(`SELECT tier, SUM(refund) AS refunds FROM returns JOIN customer ON customer.customer_id = returns.customer_id
GROUP BY tier ORDER BY refunds DESC OPTION (LABEL = 'refunds by tier')`);
sql("CREATE SCHEDULE nightly FOR BACKUP WAREHOUSE TO 'nightly' EVERY 1 DAY KEEP 14 DAYS");
assert.throws(() => sql('SELECT amout FROM sales'));
const [{ plan, sales, returns }] = sql(`SELECT request_id AS [plan], OBJECT_ID('sales') AS sales, OBJECT_ID('returns') AS [returns]
  FROM sys.dm_pdw_exec_requests WHERE [label] = 'refunds by tier'`);

/** Runs in the page, and returns the texts whose contrast is below WCAG's 4.5. */
function faintTexts() {
  const luminance = (colour) => {
    const [r, g, b] = colour.match(/[\d.]+/g).map((c) => (c / 255 <= 0.04045 ? c / 255 / 12.92 : ((c / 255 + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const background = (e) => (getComputedStyle(e).backgroundColor === 'rgba(0, 0, 0, 0)' ? background(e.parentElement) : getComputedStyle(e).backgroundColor);
  const hasText = (e) => e.checkVisibility() && [...e.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
  return [...document.body.querySelectorAll('*')].filter(hasText).flatMap((e) => {
    const style = getComputedStyle(e);
    const pair = [luminance(e instanceof SVGElement ? style.fill : style.color), luminance(background(e))];
    return (Math.max(...pair) + 0.05) / (Math.min(...pair) + 0.05) < 4.5 ? [e.textContent] : [];
  });
}

for (const [size, viewport] of Object.entries(sizes)) {
  for (const colorScheme of ['light', 'dark']) {
    test(`each page on a ${size}, ${colorScheme}`, async (t) => {
      const page = await newPage(t, { viewport, colorScheme });
      const check = async (name) => {
        if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${size}-${colorScheme}.png` });
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), viewport.width, name);
        assert.deepEqual(await page.evaluate(faintTexts), [], name);
      };
      start(t, 'SELECT pg_sleep(600), MAX(store_id) FROM store');
      const running = await active('pg_sleep');
      await page.goto('/query');
      await check('login');
      await logIn(page);
      await page.locator('summary', { hasText: 'dbo.sales' }).click();
      for (const [name, text] of [['error', 'SELECT amout FROM sales'], ['query', revenue]]) {
        await page.getByLabel('SQL').fill(text);
        await button(page, 'Run').click();
        await see(page, name === 'query' ? 'Done in' : 'Failed in');
        if (name === 'query') await button(page, 'Chart').click();
        await check(name);
      }
      const pages = {
        overview: '/', requests: '/requests', plan: `/requests/${plan}`, cancel: `/requests/${running}/cancel`, tables: '/tables',
        table: `/tables/${sales}`, skewed: `/tables/${returns}`, advice: '/advice', unknown: '/unknown',
      };
      for (const [name, path] of Object.entries(pages)) {
        assert.equal((await page.goto(path)).status(), name === 'unknown' ? 404 : 200);
        if (name === 'advice') await page.locator('summary').first().click();
        await check(name);
      }
    });
  }
}
