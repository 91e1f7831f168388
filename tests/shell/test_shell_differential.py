"""Random commands through Java's shell and ours: the same output, status and tree."""

import random
import re
from pathlib import Path

import pytest

NAMES = ["a", "b", "c", "d", "e.txt", "a-b", "x y", "é"]
GLOBS = ["*", "?", "[a-c]", "[!a]*", "{a,d}", "*.txt", "{a/*,b}", "a*", "\\a"]
LOCAL = {"one": "1\n", "big": "line\n" * 700, "empty": "", "dir/a": "a\n", "dir/b/c": "bc"}

# P is a path, G a path that may be a glob, L a local source and D a local destination.
COMMANDS = """
-mkdir P|-mkdir -p P P|-mkdir -p P|-touchz P|-touchz P G|-touch G|-touch -c P
-touch -m -t 20200102:030405 G|-touch -a -t 20210102:030405 G
-put L P|-put -f L G|-put L L P|-copyFromLocal -t 4 L P|-appendToFile L L P
-get G D|-get -f G G D|-getmerge -nl P D|-getmerge -nl -skip-empty-file G P D
-cp G P|-cp -f G G|-cp -p G P|-cp -ptopax G G P|-mv G P|-mv G G P
-rm G|-rm -f G G|-rm -r -skipTrash G|-rm -skipTrash G P|-rmr P|-rmdir G
-rmdir --ignore-fail-on-non-empty G
-ls G|-ls G G|-ls -R G|-ls -d -h G|-ls -C -r G|-ls -S G|-ls -e G|-ls -R -q -e G|-lsr P
-du G|-du -s -h -v G G|-dus G|-count G|-count -q -h -v G|-count -u -x G|-count -e -s -v G
-count -q -v -t ssd,disk G|-find G|-find P -name a*|-find G -iname E* -print0
-stat %n,%F,%b,%a,%A,%u,%g,%r,%o,%% G|-test -e G|-test -d G|-test -f P|-test -s G|-test -z G
-test -w G|-test -r P|-cat G G|-text G|-head P|-tail P|-checksum -v G
-chmod 750 G|-chmod -R go-rx G|-chmod -R u=rwX,g+w,+t G|-chmod -R 755 G|-chmod -R 600 P|-chmod 8 P
-chgrp -R data G|-chown guest G|-chown :nobody G|-setrep 2 G|-setrep x P|-truncate 0 G
-truncate 9999 P|-concat P P P|-createSnapshot P s
-setfacl -m user:guest:rw-,default:group:data:r-x G|-setfacl -R -m user:guest:r--,mask::--x G
-setfacl -R -m default:user:analyst:rwx G|-setfacl -x user:guest G|-setfacl -b G|-setfacl -k G
-setfacl --set user::rwx,group::r--,other::--- G|-setfacl -m bad P|-getfacl -R G
-setfattr -n user.k -v 0x6869 G|-setfattr -n user.another G|-setfattr -x user.k G
-getfattr -R -d G|-getfattr -n user.k -e base64 G|-ls -x P|-cat|-nothing
"""
TEMPLATES = [line.split() for line in re.split("[|\n]", COMMANDS.strip())]


class Side:
    """One of the two shells, with a tree and a local directory of its own."""

    def __init__(self, name, run, hdfs, local):
        self.name, self._run, self.hdfs, self.local = name, run, hdfs, local
        hdfs.populate({f"{name}/{file}": f"{file}\n" for file in ("a/a", "a/b/c", "b/d", "c")})
        local.populate({f"{name}/in/{file}": data for file, data in LOCAL.items()})
        local.mkdir(f"{name}/out")

    def run(self, words):
        status, output, errors = self._run(*(word.replace("SIDE", self.name) for word in words))
        if status == 1 and words[0] == "-getmerge":
            # On purpose, ours leaves no file that lacks a part.
            target = Path(words[-1].replace("SIDE", self.name))
            if target.is_file():
                target.unlink()
        if status == 255:
            errors = errors.partition("Usage: ")[0]
        return status, self.neutral(output), self.neutral(errors)

    def neutral(self, text):
        text = re.sub(r"(?!202[01])\d{4}-\d\d-\d\d \d\d:\d\d", "NOW", text)
        text = re.sub(r"(to trash .*?)\d{13}:", r"\1:", text)  # A name that the trash has already.
        return text.replace(self.name, "SIDE")

    def tree(self):
        root, java = self.hdfs.path(self.name), self.hdfs.oracle.superuser
        views = [["-ls", "-R"], ["-getfacl", "-R"], ["-getfattr", "-R", "-d"]]
        files = [entry.path for entry in java.list(root, recursive=True) if entry.type == "file"]
        local = self.local.files(self.name)
        return (
            [self.neutral(java.shell(*view, root)[1]) for view in views],
            [java.read(file) for file in files],
            {name: data for name, data in local.items() if not name.endswith(".crc")},
        )


def random_command(chance, hdfs, local, known):
    def path(names):
        if chance.random() < 0.6:
            parts = chance.choice(known).split("/")
            parts[-1:] = chance.choice(
                [parts[-1:], parts[-1:], [*parts[-1:], chance.choice(names)]]
            )
        else:
            parts = [chance.choice(names) for _ in range(chance.choice([1, 1, 2]))]
        form = chance.choice([hdfs.path, hdfs.path, hdfs.url, relative])
        return form("SIDE") + "/" + "/".join(parts) + chance.choice([""] * 9 + ["/"])

    def relative(name):
        return "../.." + hdfs.path(name)

    fill = {
        "P": lambda: path(NAMES),
        "G": lambda: path(NAMES + GLOBS),
        "L": lambda: local.path("SIDE/in/" + chance.choice(["one", "big", "empty"])),
        "D": lambda: local.path("SIDE/out/" + chance.choice(["", "", "p", "q"])),
    }
    words = [fill[word]() if word in fill else word for word in chance.choice(TEMPLATES)]
    if words[0] == "-put" and chance.random() < 0.4:
        words[-2] = local.path("SIDE/in/" + chance.choice(["dir", "dir", "missing"]))
    return words


def compare(seed, steps, howdah, hdfs, local):
    def run_ours(*words):
        result = howdah("dfs", *words, env={"HADOOP_ROOT_LOGGER": "ERROR", "TZ": None})
        return result.status, result.text, result.stderr

    java = Side("side1", hdfs.oracle.shell_apart, hdfs, local)
    ours = Side("side2", run_ours, hdfs, local)
    chance = random.Random(seed)
    known = ["a"]
    try:
        for step in range(steps):
            if step % 10 == 0:
                entries = hdfs.oracle.superuser.list(hdfs.path(java.name), recursive=True)
                known = ["a", *(entry.path.partition(java.name + "/")[2] for entry in entries)]
            words = random_command(chance, hdfs, local, known)
            got, wanted = ours.run(words), java.run(words)
            assert got == wanted, f"step {step}: {words}: {got} for {wanted}"
            if step % 50 == 49:
                assert ours.tree() == java.tree(), f"by step {step}"
    finally:
        hdfs.oracle.superuser.shell("-chmod", "-R", "755", hdfs.path())


@pytest.mark.parametrize(
    "seed", [1, 2, *(pytest.param(seed, marks=pytest.mark.full) for seed in range(3, 21))]
)
def test_both_shells_do_the_same(seed, howdah, hdfs, local):
    compare(seed, 200, howdah, hdfs, local)
