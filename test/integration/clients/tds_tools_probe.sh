#!/usr/bin/env bash
# go-sqlcmd, and FreeTDS's tsql and freebcp. The argument says which of the two to check.
set -u
client=$1
source "$(dirname "${BASH_SOURCE[0]}")/checks.sh"

cmd() { out=$(timeout 20 sqlcmd -S "$PGHOST,$TDSPORT" -U "$PGUSER" -P "$PGPASSWORD" -d "$PGDATABASE" -C -W -s '|' "$@" 2>&1); }
# ts VERSION: runs a script from standard input in tsql.
ts() { out=$(TDSVER=$1 timeout 20 tsql -H "$PGHOST" -p "$TDSPORT" -U "$PGUSER" -P "$PGPASSWORD" -o q -t '|' 2>&1); }
bcp() { out=$(timeout 20 freebcp "$@" -S "$PGHOST:$TDSPORT" -U "$PGUSER" -P "$PGPASSWORD" 2>&1); }

sqlcmd_values() {
  cmd -Q 'SELECT c_bit, c_dec, c_money, c_varchar, c_nvarchar, c_binary, c_time, c_dt FROM tp_types ORDER BY id'
  has '1\|-1234567890123456789012345678.0123456789\|-922337203685477.5807\|Zoë\|Zoë 東京 😀\|0x0001FF\|08:15:30.1234567\|1753-01-01 08:15:30.997' \
    '(NULL\|){5}.*' '\(2 rows affected\)'
}
sqlcmd_script() {
  printf '%s\n' 'SET NOCOUNT ON' 'PRINT $(n) + 1' GO 'USE master' 'SELECT DB_NAME()' GO '' 'SELECT 1 / 0' "SELECT 'after'" GO >script.sql
  cmd -v n=41 -i script.sql
  has 42 "Changed database context to 'master'." master 'Msg 8134, Level 16, State 1, Server .*, Line 2' after && lacks affected
}
sqlcmd_stops_on_error() {
  cmd -b -Q "THROW 51000, 'stop', 3" && return 1
  has 'Msg 51000, Level 16, State 3, Server .*' stop
}
sqlcmd_metadata() { cmd -Q 'sp_pkeys tp_order' && has "$PGDATABASE\|dbo\|tp_order\|id\|1\|.*"; }
sqlcmd_transaction() {
  cmd -h -1 -Q 'SET NOCOUNT ON BEGIN TRAN INSERT tp_scratch (n) VALUES (1) SELECT @@TRANCOUNT ROLLBACK SELECT COUNT(*) FROM tp_scratch'
  has 1 0
}
sqlcmd_timeout() { cmd -t 1 -Q "WAITFOR DELAY '00:01:00'"; has 'Timeout expired'; }
sqlcmd_wrong_password() { PGPASSWORD=wrong cmd -Q 'SELECT 1'; has ".*Login failed for user '$PGUSER'.*"; }

freetds_versions() {
  local version
  for version in 7.1 7.2 7.3 7.4; do
    ts $version <<<$'SELECT c_big, c_varchar, c_nchar, LEN(c_long), YEAR(c_dt2), c_uuid FROM tp_types WHERE id = 1\ngo'
    has '9007199254740993\|Zoë\|東京 \|9000\|9999\|A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11' || return
  done
}
freetds_error() { ts 7.4 <<<$'\nSELECT nothing\ngo'; has 'Msg 207 \(severity 16, state 1\) from .* Line 2:'; }
# round_trip FORM COLUMNS ROWS: copies some of the table of all types out and in again, and compares the two.
round_trip() {
  ts 7.4 <<<"SELECT $2 INTO tp_from FROM tp_types WHERE id <= $3 SELECT * INTO tp_to FROM tp_from WHERE 1 = 0"$'\ngo'
  bcp tp_from out rows.bcp "$1" && bcp tp_to in rows.bcp "$1" && has "$3 rows copied." || return
  ts 7.4 <<<$'SELECT COUNT(*) FROM (SELECT * FROM tp_from INTERSECT SELECT * FROM tp_to) AS same DROP TABLE tp_from, tp_to\ngo'
  has "$3"
}
numbers='id, c_bit, c_tiny, c_small, c_big, c_dec, c_money, c_smallmoney, c_real, c_float, c_binary, c_varbinary, c_small_dt, c_dt, c_uuid'
# freebcp does not read back the NULLs, dates or accents of its own native files, and it cuts times to milliseconds in text.
freetds_bcp_native() { round_trip -n "$numbers, c_time, c_dt2, c_offset" 1; }
freetds_bcp_text() { round_trip -c "$numbers, c_char, c_varchar, c_nchar, c_nvarchar" 2; }
freetds_bcp_batches() {
  seq 2500 | sed 's/.*/&,é&/' >rows.csv
  bcp tp_scratch in rows.csv -c -t , -b 1000 && has '2500 rows copied.' || return
  bcp 'SELECT n, s FROM tp_scratch ORDER BY n' queryout back.csv -c -t , && cmp rows.csv back.csv
}
freetds_bcp_identity() {
  printf '70\tgiven\n' >rows.txt
  bcp tp_order in rows.txt -c && bcp tp_order in rows.txt -c -E || return
  ts 7.4 <<<$'SELECT id FROM tp_order ORDER BY id\ngo'
  has 1 70
}

run_checks "$client" "${client}_"
