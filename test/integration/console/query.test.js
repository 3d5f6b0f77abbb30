const { readFileSync } = require('node:fs');
const { active, assert, button, everyWay, link, open, see, sql, test } = require('./common.js');

async function run(page, text) {
  await page.getByLabel('SQL').fill(text);
  await page.keyboard.press('Control+Enter');
}

const cells = (page) => page.locator('.result td').allTextContents();

everyWay('a newcomer finds a table, queries it, charts it and downloads it', '/query', async (page, press) => {
  await page.getByLabel('Find a table').fill('STO');
  await page.getByText('dbo.sales').waitFor({ state: 'detached' });
  await press(page.locator('summary', { hasText: 'dbo.store' }));
  await button(page, 'region').waitFor();
  await press(button(page, 'First rows'));
  await see(page, 'Done in');
  assert.equal(await page.locator('.result tbody tr').count(), 100);

  await page.getByLabel('SQL').fill('SELECT ');
  await press(button(page, 'region'));
  await page.keyboard.type(', COUNT(*) AS stores FROM store GROUP BY region ORDER BY 1');
  await press(button(page, 'Run'));
  await see(page, '4 rows');
  await press(button(page, 'Chart'));
  assert.deepEqual(await page.locator('figure rect').allTextContents(), ['Africa: 25', 'Americas: 50', 'Asia: 50', 'Europe: 75']);
  await page.getByLabel('Shape').selectOption('Line');
  await page.locator('figure path').waitFor();
  const [download] = await Promise.all([page.waitForEvent('download'), press(button(page, 'Download CSV'))]);
  assert.equal(readFileSync(await download.path(), 'utf8'), '\ufeffregion,stores\nAfrica,25\nAmericas,50\nAsia,50\nEurope,75\n');
  const [plan] = await Promise.all([page.waitForEvent('popup'), press(link(page, 'Plan'))]);
  await see(plan, 'Scan dbo.store');
});

everyWay('a running query is cancelled', '/query', async (page, press) => {
  await run(page, 'SELECT 1; SELECT pg_sleep(600)');
  await active('pg_sleep');
  await press(button(page, 'Cancel'));
  await see(page, 'Cancelled in');
  await run(page, 'SELECT pg_sleep(601)');
  await active('pg_sleep');
  await page.keyboard.press('Escape');
  await see(page, 'Cancelled in');
});

test('an error is shown at its place, after the results before it', async (t) => {
  const page = await open(t, '/query');
  const text = "SELECT 1 AS one; PRINT 'between'; SELECT 2\nGO\nSELECT N'😀', amout FROM sales";
  await run(page, text);
  await see(page, 'Did you mean "amount"?');
  await see(page, 'between');
  assert.deepEqual(await cells(page), ['1', '2']);
  assert.equal(await page.locator('mark').textContent(), 'amout');
  assert.equal(await page.getByLabel('SQL').evaluate((e) => e.selectionStart), text.indexOf('amout'));

  await page.getByLabel('SQL').evaluate((e) => e.setSelectionRange(e.value.lastIndexOf('SELECT'), e.value.length));
  await page.keyboard.press('Control+Enter');
  await see(page, 'Failed in');
  await button(page, 'Line 3, column 14').waitFor();
  assert.deepEqual(await cells(page), []);
});

test('text stays text, in the page and in the CSV', async (t) => {
  const page = await open(t, '/query');
  await run(page, `SELECT '<img src=x>' AS [=name], '=1+1' AS b, '@x' AS c, -5 AS d, NULL AS e, '' AS f`);
  await see(page, 'Done in');
  assert.deepEqual(await cells(page), ['<img src=x>', '=1+1', '@x', '-5', 'NULL', '']);
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Download CSV').click()]);
  assert.equal(readFileSync(await download.path(), 'utf8'), `\ufeff'=name,b,c,d,e,f\n<img src=x>,'=1+1,'@x,-5,,""\n`);
});

test('a large result is paged and cut, and says so', async (t) => {
  const page = await open(t, '/query');
  await run(page, 'SELECT sale_id FROM sales ORDER BY sale_id');
  await see(page, 'Done in');
  await see(page, '200,000 rows');
  await see(page, 'Only the first 10,000 rows');
  await button(page, 'Next').click();
  assert.equal((await cells(page))[0], '101');
});

test('a tab keeps its draft and its session, and tells when that has ended', async (t) => {
  const page = await open(t, '/query');
  await run(page, 'CREATE TABLE notes (n int); BEGIN TRANSACTION; INSERT notes VALUES (7)');
  await see(page, 'dbo.notes');
  await page.reload();
  await see(page, 'A transaction is open');
  assert.match(await page.getByLabel('SQL').inputValue(), /^CREATE TABLE notes/);
  await run(page, 'SELECT SESSION_ID(), n FROM notes');
  await see(page, 'Done in');
  const [session, n] = await cells(page);
  assert.equal(n, '7');
  sql(`KILL '${session}'`);
  await run(page, 'INSERT notes VALUES (8)');
  await see(page, 'Nothing was run');
  await run(page, 'SELECT COUNT(*) FROM notes');
  await see(page, 'Done in');
  assert.deepEqual(await cells(page), ['0']);
});
