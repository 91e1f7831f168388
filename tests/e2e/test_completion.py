"""Completion, by pressing Tab in bash, zsh and fish."""

import socket

import pytest

from harness.terminal import SHELLS, Terminal

AWKWARD = [
    "a b",
    "b'c",
    'c"d',
    "d$(touch ran)",
    "e`touch ran`",
    "f\ng",
    "g*?[x]{a,b}",
    "h!!\\n",
    "i;&|<>#~",
    "j=k@l",
    "k日本語",
    "l'",
]


@pytest.fixture(params=SHELLS)
def shell(request):
    return request.param


def words_after(terminal, howdah, keys):
    """The arguments that howdah would get once `keys` are typed."""
    # Ctrl-A and Ctrl-E lead to the start and the end; twice, for a name with a line end.
    terminal.run(f"howdah {keys}\x01\x01printf '%s\\0' \x05\x05 > words", status=0)
    return (howdah.cwd / "words").read_text().split("\0")[1:-1]


def test_commands_flags_choices_and_own_files(howdah, shell):
    (howdah.cwd / "my.keytab").touch()
    with Terminal(howdah, shell) as terminal:
        for keys, words in {
            "dele\t": "delete",
            "delete --keep\t": "delete --keep-last",
            "info --by sm\t": "info --by small-files",
            "list --only=d\t": "list --only=dirs",
            "connection rem\t": "connection remove",
            "list --keytab my\t": "list --keytab my.keytab",
            "list ./my\t": "list ./my.keytab",
            "list --glob my\t": "list --glob my",
            "completion z\t": "completion zsh",
        }.items():
            assert words_after(terminal, howdah, keys) == words.split()


def test_remote_paths_and_connections(howdah, hdfs, shell):
    hdfs.touch(["sales/jan.csv", "sales/.hidden", "stock one", "stock$two"])
    howdah.ok("connection", "add", "prod")
    howdah.ok("connection", "add", "products", "sqlite:shop.db")
    home = hdfs.path().rsplit("/", 1)[1]
    with Terminal(howdah, shell) as terminal:
        for start in (hdfs.url(), hdfs.path(), home, f"prod:{hdfs.path()}"):
            assert words_after(terminal, howdah, f"list {start}/sa\t\t")[1:] == [
                f"{start}/sales/jan.csv"
            ]
        assert words_after(terminal, howdah, "copy a pro\t") == ["copy", "a", "prod:/"]
        assert words_after(terminal, howdah, "load x --from pro\t")[-1] == "products"
        assert words_after(terminal, howdah, "connection test produ\t")[-1] == "products"
        # The line's own options choose the cluster.
        keys = f"list --fs file:/// {howdah.cwd}/wor\t"
        assert words_after(terminal, howdah, keys)[-1] == f"{howdah.cwd}/words"


@pytest.mark.parametrize("quote", ["", "'", '"'])
def test_names_stay_text(howdah, hdfs, shell, quote):
    hdfs.touch(AWKWARD)
    with Terminal(howdah, shell) as terminal:
        for name in AWKWARD:
            keys = f"list {quote}{hdfs.url()}/{name[0]}\t"
            assert words_after(terminal, howdah, keys) == ["list", hdfs.url(name)]
    assert not (howdah.cwd / "ran").exists()


def test_completion_goes_on_below_an_awkward_directory(howdah, local, shell):
    local.touch(f"{name}/inside" for name in AWKWARD)
    with Terminal(howdah, shell) as terminal:
        for name in AWKWARD:
            keys = f"list {local.url()}/{name[0]}\ti\t"
            assert words_after(terminal, howdah, keys) == ["list", local.url(f"{name}/inside")]
    assert not (howdah.cwd / "ran").exists()


def test_a_server_that_says_nothing_does_not_hold_the_shell(howdah):
    with socket.create_server(("127.0.0.1", 0)) as silent, Terminal(howdah) as terminal:
        url = f"hdfs://127.0.0.1:{silent.getsockname()[1]}/da"
        assert words_after(terminal, howdah, f"list {url}\t") == ["list", url]


@pytest.mark.parametrize(
    "line",
    ["howdah", "howdah nothing ", "howdah list ./missing/", "howdah list --retries x /", "x:/\\"],
)
def test_failures_are_silent(howdah, line):
    result = howdah.ok("__complete", "zsh", line, "")
    assert (result.text, result.stderr) == ("", "")


def test_a_huge_directory_offers_no_false_common_start(howdah, local):
    local.touch([*(f"part-a{n}" for n in range(1100)), "part-b"])
    offered = howdah.ok("__complete", "zsh", f"howdah list {local.url('p')}", "").text.split("\0")
    assert (len(offered), offered[-2]) == (1002, local.url("p"))
