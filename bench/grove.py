"""The large trees that the rows `scale`, `memory` and `wide-hdfs` share. One restart plants all."""

from bench import trees
from bench.stage import REMOTE_SCRATCH, Stage
from bench.trees import Chain, Flat, Partitions, Sparse, Tree

#: Those rows have a cluster of their own, so that no other is timed on so full a NameNode.
PROFILE = "timed-large"
#: How often a delete is timed on trees that were planted for it.
DELETES = 2


def tree(stage: Stage) -> Tree:
    return Tree(stage.size(1_000_000, 4000))


def flat(stage: Stage) -> Tree:
    return Flat(stage.size(1_000_000, 3000))


def partitions(stage: Stage) -> Tree:
    return Partitions(stage.size(500_000, 2000))


def chain(stage: Stage) -> Tree:
    return Chain(stage.size(500, 20))


def sparse(stage: Stage) -> Tree:
    return Sparse(stage.size(100, 1))


def doomed(stage: Stage) -> Tree:
    return Flat(stage.size(100_000, 200))


def _spares(each: Tree) -> list[str]:
    """One more than the timed runs, for a warm-up."""
    return [f"{each.name}-{number}" for number in range(DELETES + 1)]


def _root(stage: Stage) -> str:
    whole, tenth = stage.shrunk(1), stage.shrunk(0.1)
    kept = [make(whole) for make in (tree, flat, partitions, chain, sparse)]
    kept += [tree(tenth), partitions(tenth)]
    spares = {name: each for each in (doomed(whole), doomed(tenth)) for name in _spares(each)}
    name = "grove-quick" if stage.quick else "grove"
    return trees.plant_all(stage, name, {each.name: each for each in kept} | spares)


def path(stage: Stage, each: Tree) -> str:
    return f"{_root(stage)}/{each.name}"


def disposable(stage: Stage, each: Tree) -> str:
    """A copy of a `doomed` tree. Once the planted ones are used up, a client makes it."""
    root, oracle = _root(stage), stage.oracle
    oracle.delete(REMOTE_SCRATCH)
    if spare := next((name for name in _spares(each) if oracle.stat(f"{root}/{name}")), None):
        oracle.rename(f"{root}/{spare}", REMOTE_SCRATCH)
    else:
        oracle.create_files(each.paths(REMOTE_SCRATCH))
    return REMOTE_SCRATCH
