"""Apache Superset, through its own REST API and PostgreSQL support. It runs in this process, and opens no port."""
import contextlib
import logging
import os
import secrets

home = os.getcwd()
with open("superset_config.py", "w") as config:
    config.write(f"SECRET_KEY = {secrets.token_hex(32)!r}\nSQLALCHEMY_DATABASE_URI = 'sqlite:///{home}/superset.db'\n"
                 "WTF_CSRF_ENABLED = False\nRATELIMIT_ENABLED = False\n")
os.environ.update(SUPERSET_HOME=home, SUPERSET_CONFIG_PATH=f"{home}/superset_config.py")

from flask_migrate import upgrade
from superset.app import create_app

from checks import eq, group, has, main

logging.disable(logging.WARNING)
app = create_app()
with app.app_context():
    from superset import appbuilder, db, security_manager

    upgrade()
    appbuilder.add_permissions(update_perms=True)
    security_manager.sync_role_definitions()
    security_manager.add_user("probe", "a", "b", "probe@example.com", security_manager.find_role("Admin"), "probe")
    db.session.remove()

env = os.environ
URI = f"postgresql://{env['PGUSER']}:{env['PGPASSWORD']}@{env['PGHOST']}:{env['PGPORT']}/{env['PGDATABASE']}"


@contextlib.contextmanager
def logged_in():
    client = app.test_client()
    login = client.post("/api/v1/security/login", json={"username": "probe", "password": "probe", "provider": "db"})
    assert login.status_code == 200, login.text
    headers = {"Authorization": f"Bearer {login.json['access_token']}"}

    def call(path, body=None):
        response = client.open(f"/api/v1/{path}", method="POST" if body else "GET", json=body, headers=headers)
        assert response.status_code < 300, f"{path}: {response.status_code} {response.text}"
        return response.json

    yield call


# Each check builds on what those before it saved: database 1, then dataset 1.
check = group("superset", logged_in)


@check
def connect(call):
    call("database/test_connection/", {"sqlalchemy_uri": URI})
    call("database/", {"database_name": "mppd", "sqlalchemy_uri": URI})


@check
def list_tables(call):
    has(call("database/1/schemas/")["result"], "dbo", "cp_sales")
    has([(t["value"], t["type"]) for t in call("database/1/tables/?q=(schema_name:dbo)")["result"]], ("cp_orders", "table"), ("cp_totals", "view"))


@check
def table_metadata(call):
    table = call("database/1/table_metadata/?name=cp_orders&schema=dbo")
    eq([key["referred_table"] for key in table["foreignKeys"]], ["cp_customer"])
    has([(c["name"], c["type"]) for c in table["columns"]], ("placed", "DATE"), ("amount", "NUMERIC"))


@check
def chart_by_time_grain(call):
    call("dataset/", {"database": 1, "schema": "dbo", "table_name": "cp_orders"})
    total = {"expressionType": "SIMPLE", "aggregate": "SUM", "column": {"column_name": "amount"}, "label": "total"}
    for grain, want in ("P1M", [24.95, 120]), ("P1W", [144.95]), ("P1D", [24.95, 120]), ("P3M", [144.95]), ("PT1H", [24.95, 120]):
        axis = {"columnType": "BASE_AXIS", "expressionType": "SQL", "sqlExpression": "placed", "label": "placed", "timeGrain": grain}
        query = {"columns": [axis], "metrics": [total], "orderby": [[total, True]], "row_limit": 100,
                 "filters": [{"col": "placed", "op": "TEMPORAL_RANGE", "val": "2015-01-01 : 2016-01-01"}]}
        result = call("chart/data", {"datasource": {"id": 1, "type": "table"}, "queries": [query]})["result"][0]
        eq((grain, [row["total"] for row in result["data"]]), (grain, want))


@check
def sql_lab(call):
    result = call("sqllab/execute/", {"database_id": 1, "schema": "cp_sales", "sql": "select count(*) as n from cp_region"})
    eq(result["data"], [{"n": 0}])


main()
