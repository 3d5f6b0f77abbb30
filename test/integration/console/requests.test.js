const { active, assert, button, everyWay, link, open, see, sql, start, test } = require('./common.js');

const statusOf = (id) => sql(`SELECT status FROM sys.dm_pdw_exec_requests WHERE request_id = '${id}'`)[0].status;
const refreshed = (page) => page.waitForResponse((response) => response.request().headers()['mppd-fetch'] === 'refresh');

sql(`SELECT tier, SUM(refund) FROM returns JOIN customer ON customer.customer_id = returns.customer_id GROUP BY tier OPTION (LABEL = 'mppd console')`);
sql('DROP TABLE IF EXISTS filler\nGO 300');

everyWay('an old request is found, whatever its label, and its plan shows every operator', '/requests', async (page, press) => {
  await press(link(page, 'Next'));
  await see(page, '51 to 100 of');
  await page.getByLabel('Search').fill('sum(refund)');
  await page.keyboard.press('Enter');
  const row = page.locator('tr', { hasText: 'mppd console' });
  assert.match(await row.innerText(), /Completed\s+\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\s+admin\s+dw/);
  assert.ok((await row.locator('.excerpt').boundingBox()).width > 300);
  await press(row.getByRole('link'));
  for (const operator of ['Scan dbo.returns', 'Scan dbo.customer', /join/, 'Partial aggregate', 'Slowest']) await see(page.locator('.step'), operator);
  assert.equal(await page.locator('.slowest').count(), 1);
});

everyWay('a request is cancelled', '/requests', async (page, press, t) => {
  const sleeper = start(t, 'SELECT pg_sleep(600)');
  const id = await active('pg_sleep');
  await press(link(page, `Cancel ${id}`)); // which a refresh brings
  await press(button(page, `Cancel ${id}`));
  await sleeper.ended;
  await see(page, 'Cancelled');
});

test('double clicks cancel only one request', async (t) => {
  start(t, 'SELECT pg_sleep(601)');
  const spared = await active('601');
  start(t, 'SELECT pg_sleep(602)');
  const id = await active('602');
  const page = await open(t, '/requests');
  for (const control of [link(page, `Cancel ${id}`), button(page, `Cancel ${id}`)]) {
    const { x, y } = await control.boundingBox();
    await page.mouse.click(x + 5, y + 5);
    await control.waitFor({ state: 'detached' });
    await page.mouse.click(x + 5, y + 5, { clickCount: 2 });
  }
  await see(page, 'Cancelled');
  assert.deepEqual([statusOf(id), statusOf(spared)], ['Cancelled', 'Running']);
});

test('the refresh keeps the focus, holds still under the pointer, and pauses', async (t) => {
  const page = await open(t, '/requests');
  const focused = await page.locator('tbody a').first().getAttribute('id');
  await page.locator(`#${focused}`).focus();
  sql("SELECT 'first newcomer'");
  await see(page, 'first newcomer');
  assert.equal(await page.evaluate(() => document.activeElement.id), focused);

  const staysAway = async (text, meanwhile) => {
    await meanwhile(0);
    sql(`SELECT '${text}'`);
    for (let i = 1; i < 10; i++) await Promise.all([meanwhile(i), page.waitForTimeout(500)]);
    assert.equal(await page.getByText(text).count(), 0);
  };
  await staysAway('second newcomer', (i) => page.mouse.move(600 + i, 400));
  await button(page, 'Pause').click();
  await staysAway('third newcomer', () => {});
  await button(page, 'Resume').click();
  await see(page, 'third newcomer');
});

test("the console's own queries stay out of the history", async (t) => {
  const count = () => sql("SELECT COUNT(*) AS n FROM sys.dm_pdw_exec_requests JOIN sys.dm_pdw_exec_sessions s USING (session_id) WHERE app_name = 'mppd console' AND command NOT LIKE 'KILL%'")[0].n;
  const page = await open(t, '/');
  await refreshed(page);
  for (const path of ['/requests', '/tables', '/advice', '/query']) await page.goto(path);
  assert.equal(count(), 0);
});

everyWay('the overview shows loads, queues and what requests wait for', '/', async (page, press, t) => {
  sql(`DROP TABLE IF EXISTS landing; CREATE TABLE landing (n int); ALTER DATABASE dw MODIFY (SERVICE_OBJECTIVE = 'DW100c')`);
  start(t, 'COPY landing FROM STDIN').input.write('1\n'.repeat(100000));
  const load = await active('COPY landing');
  await see(page.locator('section', { hasText: 'Loads in progress' }), 'dbo.landing');
  start(t, 'DROP TABLE landing');
  await see(page, /Waits for a lock on dw.dbo.landing, which SID\d+ holds/);
  for (let i = 0; i < 5; i++) start(t, 'SELECT pg_sleep(600), MAX(store_id) FROM store');
  await see(page, 'Waits for a memory grant in the group smallrc');
  await see(page, /[12] queued/);
  await press(link(page, load));
  await see(page, 'Insert into dbo.landing');
});

test('the overview shows the last backup, and a failed schedule', async (t) => {
  const page = await open(t, '/');
  await see(page, 'BACKUP WAREHOUSE');
  sql("CREATE SCHEDULE nightly FOR BACKUP WAREHOUSE TO 'nightly' EVERY 1 DAY KEEP 2 DAYS");
  await see(page.locator('section', { hasText: 'Last backup' }), /now|ago/);
  sql(`CREATE EXTERNAL DATA SOURCE shelf WITH (LOCATION = 'shelf');
    CREATE SCHEDULE doomed FOR BACKUP WAREHOUSE TO 'x' WITH (DATA_SOURCE = shelf) EVERY 1 SECOND KEEP 1 MINUTE; DROP EXTERNAL DATA SOURCE shelf`);
  await see(page, 'The last run of the schedule doomed failed');
  assert.match(await (await page.request.get('/metrics')).text(), /^mppd_schedules_failing 1$/m);
});
