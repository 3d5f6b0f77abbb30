const { assert, button, everyWay, logIn, newPage, open, see, sql, test } = require('./common.js');

const loggedOut = (page) => page.getByLabel('Password').waitFor();

everyWay('a link survives the login, and logging out ends it', '/tables?q=store', async (page, press) => {
  assert.equal(await page.getByLabel('Search').inputValue(), 'store');
  await press(button(page, 'Log out'));
  await loggedOut(page);
  await page.goto('/tables');
  await loggedOut(page);
});

for (const [name, change] of [['disabled', 'DISABLE'], ['changed', "WITH PASSWORD = 'Another-one-2'"]]) {
  test(`an open list ends with a login that is ${name}`, async (t) => {
    sql(`CREATE USER ${name} WITH PASSWORD 'Long-enough-1'; GRANT VIEW DATABASE STATE TO ${name}`);
    const page = await newPage(t);
    await page.goto('/requests');
    await logIn(page, name, 'Long-enough-1');
    sql(`ALTER LOGIN ${name} ${change}`);
    await loggedOut(page);
  });
}

test('a new login ends the earlier cookie', async (t) => {
  const page = await open(t, '/');
  const earlier = await page.context().cookies();
  await page.goto('/login');
  await logIn(page);
  await page.context().addCookies(earlier);
  await page.goto('/');
  await loggedOut(page);
});

test('two consoles on one host keep their logins', async (t) => {
  const page = await open(t, '/');
  await page.goto(process.env.OTHER_CONSOLE_URL);
  await logIn(page);
  await page.goto('/tables');
  await see(page, 'dbo.sales');
});

test('a login with no rights starts at the query page', async (t) => {
  sql("CREATE USER newcomer WITH PASSWORD 'Long-enough-1'");
  const page = await newPage(t);
  await page.goto('/');
  await logIn(page, 'newcomer', 'Long-enough-1');
  await page.getByLabel('SQL').fill('SELECT USER_NAME()');
  await button(page, 'Run').click();
  await see(page.locator('.result'), 'newcomer');
});

test('an unknown page leads back', async (t) => {
  const page = await open(t, '/');
  assert.equal((await page.goto('/no/such/page')).status(), 404);
  await page.getByRole('link', { name: 'query page' }).click();
  await page.getByLabel('SQL').waitFor();
});
