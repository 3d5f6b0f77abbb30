// tedious, with its usual settings: TLS, and a remote call for each query.
'use strict';
const { deepStrictEqual: eq, rejects } = require('node:assert');
const { promisify } = require('node:util');
const { Connection, Request, TYPES, ISOLATION_LEVEL } = require('tedious');
const runChecks = require('./checks.js');

async function connect(options) {
  const { PGHOST: server, TDSPORT: port, PGUSER: userName, PGPASSWORD: password, PGDATABASE: database } = process.env;
  const c = new Connection({
    server, authentication: { type: 'default', options: { userName, password } },
    options: { port: Number(port), database, trustServerCertificate: true, serverName: 'localhost', ...options },
  });
  await call(c, 'connect');
  return c;
}
const call = (c, method, ...args) => new Promise((done, fail) => c[method]((e) => (e ? fail(e) : done()), ...args));

// run gives the rows, the count and the outputs of a request, which setUp may give parameters.
const run = (c, sql, setUp = () => {}, method = 'execSql') => new Promise((done, fail) => {
  const got = { rows: [], outputs: {} };
  const request = new Request(sql, (e, count) => (e ? fail(e) : done({ ...got, count })));
  request.on('row', (row) => got.rows.push(row.map((column) => column.value)));
  request.on('returnValue', (name, value) => { got.outputs[name] = value; });
  request.on('doneProc', (count, more, status) => { got.status = status; });
  setUp(request);
  c[method](request);
});
const rows = async (...args) => (await run(...args)).rows;

const VALUES = [
  [TYPES.Bit, true], [TYPES.TinyInt, 255], [TYPES.BigInt, '9007199254740993'], [TYPES.Decimal, -12.5, { precision: 20, scale: 3 }],
  [TYPES.Money, -1234.5678], [TYPES.SmallMoney, 1.25], [TYPES.Real, 1.5], [TYPES.Float, 0.1], [TYPES.VarChar, 'Zoë'],
  [TYPES.NVarChar, '東京😀'.repeat(3000)], [TYPES.Text, 'old'], [TYPES.NText, 'élder'], [TYPES.Image, Buffer.from([1])],
  [TYPES.VarBinary, Buffer.alloc(9000, 7)], [TYPES.Date, new Date('2015-01-31')], [TYPES.Time, new Date('1970-01-01T08:15:30.125Z')],
  [TYPES.SmallDateTime, new Date('2015-01-31T08:15Z')], [TYPES.DateTime, new Date('2015-01-31T08:15:30.990Z')],
  [TYPES.DateTime2, new Date('2015-01-31T08:15:30.123Z')], [TYPES.DateTimeOffset, new Date('2015-01-31T08:15:30.123Z')],
  [TYPES.UniqueIdentifier, 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'],
];

runChecks('tedious', connect, (c) => c.close(), {
  async parameters(c) {
    for (const [type, value, options] of VALUES) {
      for (const sent of [value, null]) eq(await rows(c, 'SELECT @p', (r) => r.addParameter('p', type, sent, options)), [[sent]]);
    }
  },
  async older_versions() {
    for (const tdsVersion of ['7_1', '7_2', '7_3_A']) {
      const c = await connect({ tdsVersion });
      eq(await rows(c, 'SELECT c_varchar, c_varbinary FROM tp_types WHERE id = @id', (r) => r.addParameter('id', TYPES.Int, 1)), [['Zoë', Buffer.from([0, 255])]]);
      c.close();
    }
  },
  async procedure(c) {
    const got = await run(c, 'tp_double', (r) => {
      r.addOutputParameter('twice', TYPES.Int);
      r.addParameter('n', TYPES.Int, 21);
    }, 'callProcedure');
    eq([got.rows, got.outputs, got.status], [[['ran']], { twice: 42 }, 7]);
  },
  async prepared(c) {
    let finish;
    const got = [];
    const request = new Request('SELECT @n + 1', () => finish());
    request.addParameter('n', TYPES.Int);
    request.on('row', ([column]) => got.push(column.value));
    await new Promise((done) => { request.on('prepared', done); c.prepare(request); });
    for (const n of [1, 2]) await new Promise((done) => { finish = done; c.execute(request, { n }); });
    await new Promise((done) => { finish = done; c.unprepare(request); });
    eq(got, [2, 3]);
  },
  async metadata(c) {
    let columns;
    await run(c, 'SELECT id, c_varchar, c_dec FROM tp_types', (r) => r.on('columnMetadata', (m) => { columns = m; }));
    eq(columns.map((m) => [m.colName, m.type.name, m.dataLength, m.flags & 1]), [['id', 'IntN', 4, 0], ['c_varchar', 'VarChar', 40, 1], ['c_dec', 'DecimalN', 17, 1]]);
  },
  async errors(c) {
    await rejects(run(c, '\nSELECT * FROM missing'), { number: 208, class: 16, lineNumber: 2 });
    await rejects(run(c, 'SELECT 1', (r) => r.addParameter('t', TYPES.TVP, { name: 't', columns: [], rows: [] })), /table-valued/);
    eq(await rows(c, 'SELECT 1'), [[1]]);
  },
  async transactions(c) {
    await call(c, 'beginTransaction', 'outer', ISOLATION_LEVEL.SNAPSHOT);
    await run(c, 'INSERT tp_scratch (n) VALUES (1)');
    await call(c, 'saveTransaction', 'point');
    await run(c, 'INSERT tp_scratch (n) VALUES (2)');
    await call(c, 'rollbackTransaction', 'point');
    eq(c.inTransaction, true);
    await call(c, 'commitTransaction');
    eq([c.inTransaction, (await run(c, 'DELETE tp_scratch')).count], [false, 1]);
  },
  async reset(c) {
    await run(c, 'CREATE TABLE #t (n int) USE master', undefined, 'execSqlBatch');
    await call(c, 'reset');
    eq(await rows(c, "SELECT OBJECT_ID('tempdb..#t'), DB_NAME()"), [[null, process.env.PGDATABASE]]);
  },
  async cancel(c) {
    setTimeout(() => c.cancel(), 200);
    await rejects(run(c, "WAITFOR DELAY '00:01:00'"), { code: 'ECANCEL' });
    eq(await rows(c, 'SELECT 1'), [[1]]);
  },
  async bulk_load(c) {
    const load = promisify((source, done) => {
      const bulk = c.newBulkLoad('tp_scratch', { keepNulls: true, lockTable: true, order: { n: 'ASC' } }, done);
      bulk.addColumn('n', TYPES.Int, { nullable: true });
      bulk.addColumn('s', TYPES.NVarChar, { length: 50, nullable: true });
      c.execBulkLoad(bulk, source);
    });
    function* numbered(count, then = () => {}) {
      for (let n = 0; n < count; n++) yield [n, n % 2 ? `é${n}` : null];
      then();
    }
    eq(await load(numbered(20000)), 20000);
    await rejects(load([[1, 'x'.repeat(21)]]), { number: 8152 });
    await rejects(load(numbered(20000, () => c.cancel())), { code: 'ECANCEL' });
    eq(await rows(c, 'SELECT COUNT(*), COUNT(s) FROM tp_scratch DELETE tp_scratch'), [[20000, 10000]]);
  },
});
