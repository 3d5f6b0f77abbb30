// jTDS, which speaks TDS 7.1: values, prepared statements, calls, catalog procedures, transactions, cancel and batches.
import java.math.BigDecimal;
import java.sql.*;
import java.util.*;

public class JtdsProbe {
  interface Check { void run(Connection c) throws Exception; }

  static int passed, failed;

  static void check(String name, String options, Check body) {
    Map<String, String> env = System.getenv();
    String url = "jdbc:jtds:sqlserver://" + env.get("PGHOST") + ":" + env.get("TDSPORT") + "/" + env.get("PGDATABASE") + ";socketTimeout=20" + options;
    String why = null;
    try (Connection c = DriverManager.getConnection(url, env.get("PGUSER"), env.get("PGPASSWORD"))) {
      body.run(c);
      passed++;
    } catch (Exception | AssertionError e) {
      why = String.format("%.700s", e).replaceAll("\\s+", " ");
      failed++;
    }
    System.out.println(why == null ? "ok jtds." + name : "FAIL jtds." + name + ": " + why);
  }

  /** Fails unless some columns of a result, or all, are as wanted, with | between values and ; between rows. */
  static void expectRows(ResultSet result, String want, String... columns) throws SQLException {
    StringJoiner rows = new StringJoiner(";");
    while (result.next()) {
      StringJoiner row = new StringJoiner("|");
      for (String column : columns) row.add(result.getString(column));
      for (int i = 1; columns.length == 0 && i <= result.getMetaData().getColumnCount(); i++) row.add(result.getString(i));
      rows.add(row.toString());
    }
    expect(rows, want);
  }

  static void expect(Object got, String want) {
    if (!String.valueOf(got).equals(want)) throw new AssertionError("got " + got + ", want " + want);
  }

  static ResultSet query(Connection c, String sql) throws SQLException { return c.createStatement().executeQuery(sql); }

  static SQLException failure(Connection c, Check body) throws Exception {
    try {
      body.run(c);
    } catch (SQLException e) {
      return e;
    }
    throw new AssertionError("it did not fail");
  }

  static void parameters(Connection c) throws SQLException {
    PreparedStatement s = c.prepareStatement("SELECT ?, ?, ?, LEN(?), ?, ?");
    for (long n : new long[] {1, Long.MIN_VALUE}) {
      s.setLong(1, n);
      s.setBigDecimal(2, new BigDecimal("-12.345"));
      s.setString(3, "\u6771\u4eac");
      s.setString(4, "x".repeat(9000));
      s.setTimestamp(5, Timestamp.valueOf("2015-01-31 08:15:30.997"));
      s.setNull(6, Types.INTEGER);
      expectRows(s.executeQuery(), n + "|-12.345|\u6771\u4eac|9000|2015-01-31 08:15:30.997|null");
    }
  }

  public static void main(String[] args) throws Exception {
    Class.forName("net.sourceforge.jtds.jdbc.Driver");
    check("values", "", c -> expectRows(
        query(c, "SELECT c_tiny, c_dec, c_money, c_varchar, c_nchar, c_long, c_varbinary, c_date, c_dt, c_offset, c_uuid FROM tp_types WHERE id = 1"),
        "255|-1234567890123456789012345678.0123456789|-922337203685477.5807|Zo\u00eb|\u6771\u4eac |" + "\u00e9".repeat(9000)
            + "|00FF|0001-01-01|1753-01-01 08:15:30.997|2015-01-31 08:15:30.1234567 -05:30|A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11"));
    check("sp_prepare", "", JtdsProbe::parameters);
    check("sp_executesql", ";prepareSQL=2", JtdsProbe::parameters);
    check("prepared_metadata", "", c -> expect(c.prepareStatement("SELECT c_dec FROM tp_types WHERE id = ?").getMetaData().getScale(1), "10"));
    check("call", "", c -> {
      CallableStatement s = c.prepareCall("{? = call tp_double (?, ?)}");
      s.registerOutParameter(1, Types.INTEGER);
      s.setInt(2, 21);
      s.registerOutParameter(3, Types.INTEGER);
      expectRows(s.executeQuery(), "ran");
      expect(s.getMoreResults() + " " + s.getInt(1) + " " + s.getInt(3), "false 7 42");
    });
    check("metadata", "", c -> {
      DatabaseMetaData m = c.getMetaData();
      expect(m.getDatabaseProductName() + " " + m.getDatabaseMajorVersion() + " " + m.getUserName(), "Microsoft SQL Server 12 admin");
      expectRows(m.getTables(null, "dbo", "tp_v%", new String[] {"TABLE", "VIEW"}), "tp_view|VIEW", "TABLE_NAME", "TABLE_TYPE");
      expectRows(m.getColumns(null, null, "tp_line", null), "order_id|4|10|0;amount|3|9|2", "COLUMN_NAME", "DATA_TYPE", "COLUMN_SIZE", "DECIMAL_DIGITS");
      expectRows(m.getPrimaryKeys(null, null, "tp_order"), "id", "COLUMN_NAME");
      expectRows(m.getImportedKeys(null, null, "tp_line"), "tp_order|order_id", "PKTABLE_NAME", "FKCOLUMN_NAME");
      expectRows(m.getIndexInfo(null, null, "tp_order", false, true), "null;id;note", "COLUMN_NAME");
      expectRows(m.getBestRowIdentifier(null, null, "tp_order", 0, true), "id", "COLUMN_NAME");
      expectRows(m.getProcedureColumns(null, null, "tp_double", null), "@RETURN_VALUE|5;@n|1;@twice|2", "COLUMN_NAME", "COLUMN_TYPE");
      expectRows(m.getCatalogs(), "dw;master");
      expect(m.getSchemas().next() && m.getTypeInfo().next() && m.getProcedures(null, null, "%").next(), "true");
    });
    check("errors", "", c -> {
      SQLException e = failure(c, x -> query(x, "SELECT * FROM missing"));
      expect(e.getErrorCode() + " " + e.getSQLState(), "208 S0002");
    });
    check("transactions", "", c -> {
      c.setAutoCommit(false);
      Statement s = c.createStatement();
      s.executeUpdate("INSERT tp_scratch (n) VALUES (1)");
      c.rollback();
      s.executeUpdate("INSERT tp_scratch (n) VALUES (2)");
      Savepoint point = c.setSavepoint();
      s.executeUpdate("INSERT tp_scratch (n) VALUES (3)");
      c.rollback(point);
      c.commit();
      c.setAutoCommit(true);
      expect(s.executeUpdate("DELETE tp_scratch"), "1");
    });
    check("cancel", "", c -> {
      Statement s = c.createStatement();
      s.setQueryTimeout(1);
      expect(failure(c, x -> s.execute("WAITFOR DELAY '00:01:00'")).getSQLState(), "HYT00");
      expectRows(query(c, "SELECT 1"), "1");
    });
    check("batch", "", c -> {
      PreparedStatement s = c.prepareStatement("INSERT tp_scratch VALUES (?, ?)");
      for (int n = 0; n < 300; n++) {
        s.setInt(1, n);
        s.setString(2, "row " + n);
        s.addBatch();
      }
      expect(Arrays.stream(s.executeBatch()).sum(), "300");
      expect(c.createStatement().executeUpdate("DELETE tp_scratch"), "300");
    });
    check("server_cursor_declined", "", c -> {
      Statement s = c.createStatement(ResultSet.TYPE_SCROLL_SENSITIVE, ResultSet.CONCUR_UPDATABLE);
      expect(failure(c, x -> s.executeQuery("SELECT id FROM tp_types")).getErrorCode(), "40514");
    });
    System.out.println(passed + " passed, " + failed + " failed");
    System.exit(failed == 0 ? 0 : 1);
  }
}
