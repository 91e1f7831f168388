"""`extract --to`: all of the rows or none, and exactly once."""

import json

import pytest

from harness.postgres import Database, Interrupter

TABLE = "CREATE TABLE t (id int PRIMARY KEY, v text, n int DEFAULT 7 CHECK (n > 0));"
OLD = "INSERT INTO t VALUES (1, 'old', 1), (2, 'old', 2)"
ALL = "SELECT * FROM t ORDER BY id"


@pytest.fixture
def export(howdah, local):
    def run(url, text, *options, status=0):
        local.write("in/b.csv", text)
        return howdah(
            "extract", local.url("in"), "--to", url, "--table", "t", *options, status=status
        )

    return run


def test_columns_match_by_name_or_else_by_position(export, db):
    db.run(TABLE)
    export(db.url, "1,a,1\n")
    export(db.url, "V,id\nb,2\n", "--stored-header")
    export(db.url, "3,c\n4,d\n", "--columns", "id,v", "--limit", 1)
    assert "has 3 columns, but the rows have 2" in export(db.url, "5,e\n", status=1).stderr
    assert "no column 'w'" in export(db.url, "id,w\n5,e\n", "--stored-header", status=2).stderr
    assert db.run(ALL) == ["1|a|1", "2|b|7", "3|c|7"]


@pytest.mark.parametrize("mode", ["insert", "replace"])
def test_a_refused_row_is_named_and_changes_nothing(export, local, db, mode, tmp_path):
    db.run(TABLE + OLD)
    local.write("in/a.csv", "3,a,1\n")
    text = '4,"two\nlines",1\n5,bad,-1\n6,c,1\n'
    result = export(db.url, text, "--export-mode", mode, "--report", "report", status=1)
    assert "in/b.csv, line 3: " in result.stderr
    assert "check" in result.stderr.lower()
    report = json.loads((tmp_path / "report").read_text())
    assert (report["count"], report["error"]["code"]) == (0, "bad-input")
    assert db.run(ALL) == ["1|old|1", "2|old|2"]


def test_a_file_that_breaks_off_changes_nothing(export, local, db):
    db.run(TABLE + OLD)
    local.write("in/a.csv", "3,a,1\n")
    export(db.url, '4,a,1\n5,"open', "--export-mode", "replace", status=1)
    assert db.run(ALL) == ["1|old|1", "2|old|2"]


def test_rejects_take_unreadable_rows_but_not_refused_ones(export, pg, tmp_path):
    pg.run(TABLE)
    error = export(pg.url, "1,a,1\n2\n3,c,-1\n", "--rejects", "bad", status=1).stderr
    assert "row 2 of those sent" in error
    assert export(pg.url, "1,a,1\n2\n3,c,1\n", "--rejects", "worse").column("rows") == [2]
    assert len((tmp_path / "worse").read_text().splitlines()) == 1


def test_a_refusal_deep_in_a_large_export_has_its_line_and_column(export, pg):
    pg.run(TABLE)
    rows = [f"{n},{'x' * 100},{'one' if n == 20_000 else 1}\n" for n in range(1, 200_000)]
    error = export(pg.url, "".join(rows), status=1).stderr
    assert "b.csv, line 20000: " in error
    assert "(column n)" in error


def test_notices_do_not_disturb_an_export(export, pg):
    pg.run(f"""{TABLE} CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql
          AS 'BEGIN RAISE NOTICE ''%'', NEW.v; RETURN NEW; END';
        CREATE TRIGGER f BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION f()""")
    assert export(pg.url, "".join(f"{n},{'x' * 2000},1\n" for n in range(5000))).stderr == ""
    assert pg.run("SELECT count(*) FROM t") == ["5000"]


def test_replace_needs_rows(export, db):
    db.run(TABLE + OLD)
    export(db.url, "2,new,3\n", "--export-mode", "replace")
    assert "--allow-empty" in export(db.url, "", "--export-mode", "replace", status=1).stderr
    assert db.run(ALL) == ["2|new|3"]
    export(db.url, "", "--export-mode", "replace", "--allow-empty")
    assert db.run(ALL) == []


def test_replace_does_not_reach_into_other_tables(export, db):
    db.run(f"""{TABLE} {OLD}; CREATE TABLE child (id int REFERENCES t ON DELETE CASCADE);
        INSERT INTO child VALUES (1)""")
    assert "child" in export(db.url, "1,a,1\n", "--export-mode", "replace", status=2).stderr
    assert db.run("SELECT * FROM child") == ["1"]


@pytest.mark.parametrize("driver", ["postgres", "odbc"])
@pytest.mark.parametrize(
    "table",
    [
        "CREATE VIEW t AS SELECT * FROM base",
        "CREATE TABLE t (id int); ALTER TABLE base INHERIT t",
        "CREATE TABLE t (id int) PARTITION BY LIST (id);"
        " ALTER TABLE t ATTACH PARTITION base DEFAULT",
        "ALTER TABLE base RENAME TO t",
    ],
)
def test_replace_sees_foreign_keys_wherever_it_would_delete(export, pg, driver, table):
    pg.run(f"""DROP SCHEMA IF EXISTS audit CASCADE; CREATE SCHEMA audit;
        CREATE TABLE base (id int PRIMARY KEY); INSERT INTO base VALUES (1);
        CREATE TABLE audit.t (id int REFERENCES base ON DELETE CASCADE);
        INSERT INTO audit.t VALUES (1); {table}""")
    url = pg.odbc() if driver == "odbc" else pg.url
    assert "audit.t" in export(url, "1\n", "--export-mode", "replace", status=2).stderr
    assert pg.run("SELECT * FROM audit.t; DROP SCHEMA audit CASCADE") == ["1"]


def swallow(db, event, condition):
    """Makes the table pass over such changes without an error."""
    trigger = f"CREATE TRIGGER f BEFORE {event} ON t FOR EACH ROW WHEN ({condition})"
    if db.driver == "sqlite":
        db.run(f"{trigger} BEGIN SELECT RAISE(IGNORE); END; SELECT 1")
    else:
        db.run(f"""CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
            {trigger} EXECUTE FUNCTION f()""")


def test_a_row_that_a_trigger_drops_fails_the_export(export, db):
    db.run(TABLE)
    swallow(db, "INSERT", "NEW.id = 2")
    for text in ("1,a,1\n2,b,1\n3,c,1\n", "2,b,1\n"):
        assert "dropped" in export(db.url, text, status=1).stderr
    assert db.run(ALL) == []
    export(db.url, "1,a,1\n2,b,1\n", "--export-mode", "upsert")
    assert db.run(ALL) == ["1|a|1"]


def test_a_trigger_may_move_rows_to_another_table(export, db):
    db.run(f"{TABLE} CREATE TABLE moved (id int)")
    move, trigger = "INSERT INTO moved VALUES (NEW.id)", "CREATE TRIGGER f BEFORE INSERT ON t"
    if db.driver == "sqlite":
        db.run(f"{trigger} BEGIN {move}; SELECT RAISE(IGNORE); END; SELECT 1")
    else:
        db.run(f"""CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN {move}; RETURN NULL; END'; {trigger} FOR EACH ROW EXECUTE FUNCTION f()""")
    export(db.url, "1,a,1\n2,b,1\n")
    assert db.run("SELECT * FROM moved") == ["1", "2"]


def test_replace_fails_if_old_rows_stay(export, db):
    db.run(TABLE + OLD)
    swallow(db, "DELETE", "OLD.id = 2")
    result = export(db.url, "3,c,1\n", "--export-mode", "replace", status=1)
    assert "still has rows" in result.stderr
    assert db.run(ALL) == ["1|old|1", "2|old|2"]


def test_replace_fails_if_old_rows_are_hidden(export, pg):
    pg.run(f"""{TABLE} {OLD}; CREATE POLICY p ON t USING (id > 1);
        ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY""")
    for url in (pg.url, pg.odbc()):
        result = export(url, "3,c,1\n", "--export-mode", "replace", status=1)
        assert "row-level security" in result.stderr
    assert pg.run(ALL) == ["2|old|2"]


def test_odbc_finds_the_key_along_the_search_path(export, postgres):
    db = postgres.create_database()
    db.run(f"""CREATE SCHEMA a; CREATE SCHEMA b; CREATE TABLE b.t (id int PRIMARY KEY, v text);
        INSERT INTO b.t VALUES (1, 'old'); CREATE TABLE public.t (id int, v text PRIMARY KEY);
        ALTER DATABASE {db.name} SET search_path = a, b""")
    export(db.odbc(), "1,new\n2,old\n", "--export-mode", "upsert")
    assert db.run(ALL) == ["1|new", "2|old"]


def test_replace_is_refused_where_foreign_keys_cannot_be_seen(export, postgres):
    db = postgres.create_database()
    db.run(f"""{TABLE} {OLD}; CREATE TABLE child (id int REFERENCES t ON DELETE CASCADE);
        INSERT INTO child VALUES (1)""")
    Database(postgres, db.name, "admin").run("REVOKE SELECT ON pg_constraint FROM PUBLIC")
    refused = export(db.odbc(), "1,a,1\n", "--export-mode", "replace", status=1)
    assert "foreign key" in refused.stderr
    assert db.run("SELECT * FROM child") == ["1"]
    export(db.odbc(), "3,c,3\n")
    assert len(db.run(ALL)) == 3


def test_in_an_upsert_the_last_row_of_a_key_counts(export, db):
    db.run(TABLE + OLD)
    upsert = ["--export-mode", "upsert", "--stored-header"]
    export(db.url, "id,v\n2,first\n3,first\n2,last\n3,\n", *upsert)
    export(db.url, "id\n1\n4\n", *upsert, "--key", "ID")
    assert (
        "line 3: the key column id is null"
        in export(db.url, "id,v\n1,a\n,b\n", *upsert, status=1).stderr
    )
    assert "no column 'id'" in export(db.url, "v\na\n", *upsert, status=2).stderr
    assert db.run(ALL) == ["1|old|1", "2|last|2", "3||7", "4||7"]


def test_an_upsert_by_two_columns(export, db):
    db.run("CREATE TABLE t (a int, b text, v int, UNIQUE (a, b)); INSERT INTO t VALUES (1, 'x', 0)")
    assert (
        "give --key" in export(db.url, "1,x,1\n1,y,2\n", "--export-mode", "upsert", status=2).stderr
    )
    export(db.url, "1,x,1\n1,y,2\n", "--export-mode", "upsert", "--key", "a,b")
    assert db.run("SELECT * FROM t ORDER BY v") == ["1|x|1", "1|y|2"]


@pytest.mark.parametrize("fixture", ["pg", "sqlite"])
def test_generated_columns_are_left_to_the_database(export, request, fixture):
    db = request.getfixturevalue(fixture)
    db.run("CREATE TABLE t (id int, twice int GENERATED ALWAYS AS (2 * id) STORED, v text)")
    export(db.url, "1,2,a\n")
    export(db.url, "2,b\n")
    assert db.run(ALL) == ["1|2|a", "2|4|b"]


@pytest.mark.parametrize("sign", ["", "+"])
@pytest.mark.parametrize("declared", ["DECIMAL(30, 2)", "MONEY", "UNSIGNED BIG INT"])
def test_sqlite_does_not_round_a_decimal(export, sqlite, declared, sign):
    sqlite.run(f"CREATE TABLE t (id int, n {declared})")
    error = export(sqlite.url, f"1,100.10\n2,{sign}12345678901234567890.12\n", status=1).stderr
    assert "line 2: SQLite would round" in error


def test_a_constraint_that_fails_at_the_commit_is_a_plain_failure(export, db, tmp_path):
    db.run("CREATE TABLE t (id int PRIMARY KEY, up int REFERENCES t DEFERRABLE INITIALLY DEFERRED)")
    state = ["--state", tmp_path / "state"]
    assert "foreign key" in export(db.url, "1,2\n", *state, status=1).stderr.lower()
    assert db.run(ALL) == []
    assert export(db.url, "1,2\n2,1\n", *state).column("rows") == [2]


@pytest.mark.parametrize("delivers", [True, False])
def test_a_lost_commit_is_settled(export, pg, delivers):
    pg.run(TABLE)
    with Interrupter(pg, b"COMMIT\0", delivers=delivers, then="cut") as way:
        export(way.url, "1,a,1\n", status=0 if delivers else 1)
        assert way.struck.is_set()
    assert pg.run(ALL) == (["1|a|1"] if delivers else [])


def test_a_commit_that_is_lost_through_odbc_is_in_doubt(export, pg):
    pg.run(TABLE)
    with Interrupter(pg, b"COMMIT\0", delivers=False, then="cut") as way:
        assert "COMMIT had been sent" in export(way.odbc(), "1,a,1\n", status=1).stderr


@pytest.mark.parametrize("delivers", [True, False])
def test_an_export_that_is_killed_at_its_commit_happens_once(howdah, place, pg, delivers):
    pg.run("CREATE TABLE t (id int)")
    place.write("a.csv", "1\n")
    with Interrupter(pg, b"COMMIT\0", delivers=delivers, then="silence") as way:
        job = ["extract", place.url(), "--to", way.url, "--table", "t", "--state", "state"]
        running = howdah.popen(*job)
        assert way.struck.wait(60)
        running.kill()
        place.write("b.csv", "2\n")
        assert howdah.ok(*job).column("rows") == [1 if delivers else 2]
        assert howdah.ok(*job, "--export-mode", "replace", "--allow-empty").column("rows") == [0]
    assert pg.run(ALL) == ["1", "2"]


def put_in_doubt(state, witness):
    first, *files = map(json.loads, state.read_text().splitlines())
    lines = [first | {"witness": witness}, *(each | {"in_doubt": True} for each in files)]
    state.write_text("".join(json.dumps(line) + "\n" for line in lines))


def test_sqlite_remembers_the_commits_of_a_state(howdah, local, sqlite, tmp_path):
    sqlite.run("CREATE TABLE t (id int)")
    job = [
        "extract",
        local.write("a.csv", "1\n"),
        "--to",
        sqlite.url,
        "--table",
        "t",
        "--state",
        "s",
    ]
    howdah.ok(*job)
    [witness] = sqlite.run("SELECT id FROM howdah_commits")
    put_in_doubt(tmp_path / "s", witness)
    assert howdah.ok(*job).column("rows") == [0]
    put_in_doubt(tmp_path / "s", "never committed")
    assert howdah.ok(*job).column("rows") == [1]


@pytest.mark.parametrize("driver", ["odbc", "another server"])
def test_an_outcome_that_cannot_be_learned_stops_the_next_run(howdah, local, pg, tmp_path, driver):
    pg.run("CREATE TABLE t (id int)")
    url = pg.odbc() if driver == "odbc" else pg.url
    job = ["extract", local.write("a.csv", "1\n"), "--to", url, "--table", "t", "--state", "s"]
    howdah.ok(*job)
    put_in_doubt(tmp_path / "s", "700@1.5")
    assert "cannot say how that ended" in howdah(*job, status=1).stderr
    assert pg.run(ALL) == ["1"]


@pytest.mark.parametrize(
    "options",
    [
        "--table t",
        "--to sqlite:x",
        "--to sqlite:x --table t --output o",
        "--to sqlite:x --table t --header",
        "--to sqlite:x --table t --key id",
    ],
)
def test_wrong_options_are_refused(howdah, local, options):
    howdah("extract", local.write("a.csv", "1\n"), *options.split(), status=2)


@pytest.mark.parametrize("bad", ["1500,x,-1", "1499,twice,1", "1,twice,1", "x,x,1", '1500,"\0",1'])
def test_odbc_names_the_refused_row_among_many(export, pg, bad):
    pg.run(TABLE)
    rows = [f"{n},{'é' * (n % 50)}x,1\n" for n in range(1, 3000)]
    rows[1499] = bad + "\n"
    assert "in/b.csv, line 1500: " in export(pg.odbc(), "".join(rows), status=1).stderr
    assert pg.run(ALL) == []


def test_odbc_keeps_values_of_every_length_in_one_array(export, pg):
    pg.run("CREATE TABLE t (id int, v text, d numeric, b bytea, at timestamp, f float8)")
    texts = ["", "it's \\ ? {fn x} $1; --", "東京😀", "x" * 5000, "y" * 3_000_000]
    numbers = ["1", "12345678901234567890.5", "-0.000000000001"]
    times = ["2027-01-02 07:11:00", "2027-01-02 07:11:00.123456"]
    rows = "".join(
        f'{n},"{texts[n % 5 if n < 10 else n % 4]}",{numbers[n % 3]},\\x{"005c27" * (n % 4)},'
        f"{times[n % 2]},{n / 7}\n{-n},,,,,\n"
        for n in range(1, 600)
    )
    digest = "SELECT count(*), md5(string_agg(t::text, '' ORDER BY id)), sum(f::numeric) FROM t"
    export(pg.url, rows)
    expected = pg.run(digest)
    export(pg.odbc(), rows, "--export-mode", "replace")
    assert pg.run(digest) == expected
