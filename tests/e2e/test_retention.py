"""Ages from names, the newest matches kept, and the audit of small files."""

import random
import time
from datetime import UTC, datetime, timedelta

import pytest

DAY = 86400
BY_DAY = ["--date-from", "dt=%Y-%m-%d"]


def day(ago):
    return f"dt={datetime.now(UTC) - timedelta(days=ago):%Y-%m-%d}"


def write_aged(place, ages):
    now = time.time()
    place.touch(ages)
    for name, days in ages.items():
        place.set_mtime(name, now - days * DAY)


def names(place):
    return [name for name in place.tree() if not name.endswith("/")]


@pytest.mark.parametrize(
    ("pattern", "fits", "does_not"),
    [
        ("dt=%F", "dt=2020-02-29 dt=2020-1-5", "dt=2021-02-29 dt=2020-01-011 dt=2020-01-01.bak"),
        ("dt=%F", "dt=1970-01-01", "dt=0001-01-01 dt=9999-12-31 dt=20-01-01 xdt=2020-01-01 dt="),
        ("%Y%m%d", "20200131", "2020131 202001311 20201301 -2020011"),
        ("%Y%m%d%H", "2020010123", "2020010124"),
        ("*%Y%m%d*", "app-20200101.log 20200101", "id120200101 202001015 20200101-to-29990101"),
        ("y=%Y/m=%m", "y=2020/m=1 a/y=2020/m=12", "y=2020/m=null y=2020/x/m=1 m=1"),
        ("y=%Y/dt=%F", "y=2020/dt=2020-01-01", "y=2019/dt=2020-01-01"),
        ("%Y/*", "2020/a 2020/b", "2021/a/b"),
        ("100%%-%Y/", "100%-2020", "100-2020"),
    ],
)
def test_what_fits_a_pattern(howdah, local, pattern, fits, does_not):
    write_aged(local, dict.fromkeys(does_not.split(), 900))
    local.touch(fits.split())
    options = ["--recursive", "--only=files", "--date-from", pattern, "--older-than=1d"]
    assert howdah.ok("list", local.url(), *options).column("relative") == sorted(fits.split())


def test_a_period_counts_by_its_end_in_local_time(howdah, local):
    now = datetime.now(UTC)
    hours = [f"{now - timedelta(hours=ago):%Y%m%d%H}" for ago in (12, 6)]
    local.touch([*hours, str(now.year - 2), str(now.year + 1), day(0), "other"])

    def listed(pattern, *options, **how):
        return howdah.ok("list", local.url(), "--date-from", pattern, *options, **how).column(
            "name"
        )

    assert listed("%Y", "--older-than=300d") == [str(now.year - 2)]
    assert listed("%Y", "--newer-than=1s") == [str(now.year + 1)]
    assert listed("%Y%m%d%H", "--older-than=3h") == hours
    assert listed("%Y%m%d%H", "--older-than=3h", env={"TZ": "EST5"}) == hours[:1]
    assert listed("dt=%F", "--newer-than=1h") == [day(0)]


@pytest.mark.every_store
@pytest.mark.parametrize("select", ["--glob=dt=*", "--glob=**", "--contents"])
def test_old_partitions_go_whole(howdah, place, select):
    kept = [f"{day(2)}/a", f"{day(1)}/{day(99)}/a", "dt=unknown/a"]
    place.touch([*kept, f"{day(40)}/a", f"{day(41)}/hour=1/a"])
    result = howdah.ok("delete", place.url(), select, "--recursive", *BY_DAY, "--older-than=30d")
    assert result.column("name") == [day(41), day(40)]
    assert names(place) == sorted(kept)


def test_nested_partitions(howdah, place):
    kept = ["year=2020/month=null/a", "year=2020/notes", "year=2999/month=01/a"]
    place.touch([*kept, "year=2020/month=1/a", "year=2021/month=12/a"])
    options = ["--recursive", "--date-from=year=%Y/month=%m", "--older-than=30d"]
    assert "--glob 'year=*/month=*'" in howdah("delete", place.url(), *options, status=2).stderr
    howdah.ok("delete", place.url("year=2021"), "--glob=*", *options)
    assert names(place) == ["year=2020/month=1/a", *kept]
    howdah.ok("delete", place.url(), "--glob=**", *options)
    assert names(place) == kept


def test_exclusions_hold_in_a_dated_directory(howdah, place):
    place.touch(f"{day(ago)}/{name}" for ago in (1, 40) for name in ("a.csv", "b.pdf"))
    options = ["--glob=*", "--glob=!*.pdf", "--recursive", *BY_DAY, "--older-than=30d"]
    howdah.ok("delete", place.url(), *options)
    assert names(place) == [f"{day(40)}/b.pdf", f"{day(1)}/a.csv", f"{day(1)}/b.pdf"]


def test_piped_entries_are_judged_by_their_names(howdah, place):
    place.touch([f"{day(40)}/a", f"{day(1)}/a", f"other/{day(40)}/a", "z"])
    listing = howdah.ok("list", place.url()).stdout
    options = ["--stdin", "--recursive", *BY_DAY, "--older-than=30d"]
    result = howdah.ok("delete", *options, stdin=listing)
    assert [line.get("reason") for line in result.lines] == [None, "too-new", "undated", "undated"]
    assert names(place) == [f"{day(1)}/a", f"other/{day(40)}/a", "z"]


@pytest.mark.parametrize("seed", range(8))
def test_the_newest_files_stay_with_all_that_tie(howdah, local, seed):
    chance = random.Random(seed)
    ages = {f"{chance.choice('ab')}/{n}": chance.randrange(1, 12, 2) for n in range(12)}
    write_aged(local, ages)
    keep, limit = chance.randint(1, 13), chance.choice([0, 6])
    howdah.ok("delete", local.url(), "--glob=**", f"--keep-last={keep}", f"--older-than={limit}d")
    oldest = max(sorted(ages.values())[:keep][-1], limit)
    assert names(local) == sorted(name for name, age in ages.items() if age <= oldest)


@pytest.mark.needs("times")
@pytest.mark.parametrize("way", [[], ["--permanent"], ["--max-files=2"]])
def test_a_directory_ranks_by_its_newest_file(howdah, place, way):
    write_aged(place, {"a/x": 9, "a/y/z": 1, "b/x": 5, "b/y": 6, "c/x": 3})
    place.mkdir("empty")
    options = ["--contents", "--keep-last=2", *way]
    assert howdah.ok("delete", place.url(), *options, "--dry-run").column("name") == ["b"]
    howdah.ok("delete", place.url(), *options)
    assert names(place) == ["a/x", "a/y/z", "c/x"]
    assert howdah.ok("delete", place.url(), *options).lines == []


def test_a_feed_that_stopped_keeps_its_last_partitions(howdah, place):
    place.touch([*(f"{day(ago)}/a" for ago in (50, 60, 70)), "dt=tmp/a"])
    options = ["--contents", *BY_DAY, "--older-than=30d", "--keep-last=2"]
    assert howdah.ok("delete", place.url(), *options).column("name") == [day(70)]


@pytest.mark.parametrize("dates", [[], BY_DAY])
def test_what_may_be_worthless_takes_no_place(howdah, hdfs, dates):
    write_aged(hdfs, {f"{day(ago)}/a": ago for ago in (2, 3, 4)})
    hdfs.chmod(day(2), 0)
    with hdfs.oracle.open(hdfs.path(f"{day(1)}/a")) as stream:
        stream.write(b"x")
        howdah("delete", hdfs.url(), "--contents", "--keep-last=1", *dates)
        assert names(hdfs) == [f"{day(ago)}/a" for ago in (3, 2, 1)]
        howdah("delete", hdfs.url(), "--glob=*/a", "--keep-last=1", status=1)
        assert names(hdfs) == [f"{day(ago)}/a" for ago in (3, 2, 1)]


def test_links_and_directories_take_no_place_of_a_file(howdah, local):
    write_aged(local, {"a": 3, "b": 2, "d/x": 0})
    local.symlink("latest", "b")
    howdah.ok("delete", local.url(), "--glob=*", "--keep-last=1")
    assert names(local) == ["b", "d/x", "latest"]


@pytest.mark.needs("times")
def test_piped_input_never_leaves_fewer(howdah, place):
    write_aged(place, {"a/1": 1, "a/2": 2, "b/1": 3, "b/2": 4})
    files = howdah.ok("list", place.url(), "--glob=*/*").stdout
    refused = howdah("delete", "--stdin", "--keep-last=1", stdin=files, status=2)
    assert "give the directory" in refused.stderr
    howdah.ok("delete", "--stdin", "--keep-last=1", "--glob=*", stdin=files)
    assert len(names(place)) == 4
    directories = howdah.ok("list", place.url()).stdout
    howdah.ok("delete", "--stdin", "--keep-last=1", "--glob=*", stdin=directories * 2)
    assert names(place) == ["a/1", "b/1"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("delete --contents --date-from=%Y", "--older-than or --keep-last"),
        ("delete --contents --older-than=0 --date-from=", "empty part"),
        ("delete --contents --older-than=0 --date-from=%m-%d", "must have %Y"),
        ("delete --contents --older-than=0 --date-from=%Y-%d", "none left out"),
        ("delete --contents --older-than=0 --date-from=%y", "none of"),
        ("delete --contents --keep-last=0", "1 or more"),
        ("delete --recursive --keep-last=1", "--glob or --contents"),
        ("list --date-from=%Y", "--older-than or --newer-than"),
        ("info --by=files", "need --top"),
        ("info --top=1 --format=ncdu", "jsonl or table"),
        ("info --top=1 --no-recurse", "--depth"),
        ("info --top=1 --small-size=5", "no size"),
    ],
)
def test_wrong_usage_changes_nothing(howdah, local, line, words):
    local.touch(["2000"])
    assert words in howdah(*line.split(), local.url(), status=2).stderr
    assert local.tree() == ["2000"]


def test_top_ranks_directories(howdah, place):
    place.touch(["big/a"], bytes(1 << 20))
    place.touch([f"many/{n}" for n in range(4)], bytes(2048))
    place.touch(["tiny/.a", "tiny/in/a", "tiny/in/b", "loose"], b"x")

    def top(key, *options):
        lines = howdah.ok("info", place.url(), *options).lines
        assert [line["rank"] for line in lines] == list(range(1, len(lines) + 1))
        return [(line["relative"], line[key]) for line in lines]

    assert top("size", "--top=2") == [("big", 1 << 20), ("many", 8192)]
    assert top("files", "--top=3", "--by=files") == [("many", 4), ("tiny", 3), ("tiny/in", 2)]
    small = ["small_files", "--top=9", "--by=small-files"]
    assert top(*small) == [("many", 4), ("tiny", 3), ("tiny/in", 2)]
    assert top(*small, "--small-size=2K", "--depth=1") == [("tiny", 3)]
    assert top(*small, "--small-size=2K", "--totals=shown") == [("tiny/in", 2), ("tiny", 2)]
    table = howdah.ok("info", place.url(), "--top=1", "--by=files", "--format=table").text
    assert [line.split()[:5] for line in table.splitlines()[1:]] == [
        ["1", "8.0", "KiB", "4", "4"],
        ["all", "1.0", "MiB", "9", "8"],
    ]


def test_top_says_what_it_could_not_read(howdah, hdfs):
    hdfs.touch(["a/x", "a/locked/y"])
    hdfs.chmod("a/locked", 0)
    result = howdah("info", hdfs.url(), "--top=5", status=1)
    assert result.column("unreadable") == [[hdfs.url("a/locked")]]


def test_thousands_of_directories_are_each_judged_by_their_own_files(howdah, local):
    """More than a survey reads at a time."""
    names = [f"p{number:04}" for number in range(1500)]
    old = [name for number, name in enumerate(names) if number % 3 == 0]
    thinned = old[::50]
    files = [f"{name}/in/a" for name in names] + [f"{name}/in/keep" for name in thinned]
    local.touch(files)
    for file in files:
        if file[:5] in old:
            local.set_mtime(file, 1e9)
    by_age = local.url(), "--older-than=1d"
    listed = howdah.ok("list", *by_age, "--recursive", "--only=dirs").column("relative")
    assert listed == [path for name in old for path in (name, f"{name}/in")]
    ranked = howdah.ok("delete", local.url(), "--contents", "--keep-last=1000", "--dry-run")
    assert ranked.column("relative") == old
    howdah.ok("delete", *by_age, "--recursive", "--glob=*", "--glob=!**/keep")
    kept = [file for file in files if file[:5] not in old or file.endswith("keep")]
    assert sorted(local.files()) == sorted(kept)
