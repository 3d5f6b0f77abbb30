const { assert, button, everyWay, link, logIn, newPage, open, see, sql, test } = require('./common.js');

sql(Array.from({ length: 317 }, (_, i) => `CREATE TABLE zone_${i} (n int);`).join(''));
sql('CREATE TABLE tiny WITH (DISTRIBUTION = HASH(n)) AS SELECT n FROM generate_series(1, 3) g(n)');
sql('CREATE MATERIALIZED VIEW by_channel WITH (DISTRIBUTION = HASH(channel)) AS SELECT channel, COUNT_BIG(*) AS n FROM dbo.returns GROUP BY channel');

everyWay('the most skewed of many tables is found', '/tables', async (page, press) => {
  assert.ok((await page.evaluate(() => document.body.scrollHeight)) < 4500);
  await see(page.locator('tr', { hasText: 'dbo.by_channel' }), 'materialized view');
  assert.equal(await page.getByText('Skewed,').count(), 1);
  await page.getByLabel('Order').selectOption('Most skewed');
  await press(button(page, 'Show'));
  await page.waitForURL(/sort=skew/);
  assert.equal(await page.locator('tbody a').first().textContent(), 'dbo.returns');
  await press(link(page, 'dbo.returns'));
  await see(page.locator('tr', { hasText: 'channel' }), 'Hash key');
  await page.locator('svg.skewed').waitFor();
  await see(page, 'CREATE TABLE [dbo].[returns]');
});

everyWay('a table is searched for, and shows its partitions', '/tables', async (page, press) => {
  await page.getByLabel('Search').fill('SALE');
  await page.keyboard.press('Enter');
  await page.waitForURL(/q=SALE/);
  await press(link(page, 'dbo.sales'));
  await see(page, "[day] >= '2024-01-01' AND [day] < '2025-01-01'");
});

everyWay('a script of advice is copied, and warns of a materialized view', '/advice', async (page, press) => {
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  const card = page.locator('section', { hasText: 'dbo.returns' }).first();
  await see(card, 'materialized views: dbo.by_channel');
  await press(card.locator('summary'));
  await press(button(card, 'Copy'));
  await button(card, 'Copied').waitFor();
  assert.match(await page.evaluate(() => navigator.clipboard.readText()), /BEGIN TRANSACTION[^]*CREATE TABLE \[dbo\].\[returns\][^]*COMMIT;\n$/);
});

test('a table of three rows is not skewed', async (t) => {
  const page = await open(t, '/tables?q=tiny');
  await link(page, 'dbo.tiny').click();
  await see(page, 'The fullest of');
  assert.equal(await page.locator('.skewed, .warning').count(), 0);
});

test('advice does not vouch for tables that the login cannot see', async (t) => {
  sql("CREATE USER watcher WITH PASSWORD 'Long-enough-1'; GRANT VIEW DATABASE STATE TO watcher");
  const page = await newPage(t);
  await page.goto('/advice');
  await logIn(page, 'watcher', 'Long-enough-1');
  await see(page, 'only the tables that you may see');
  assert.equal(await page.getByText('Nothing to change').count(), 0);
});
