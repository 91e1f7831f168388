"""A test's own prefix in a bucket. A store joins by giving the four calls on keys."""

import uuid
from abc import abstractmethod
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import PurePosixPath

from harness.places import Place

#: Small, so that few keys make several pages. Give it to howdah as `howdah.object.page.size`.
PAGE_SIZE = 50
OBJECT_SETTINGS = {"howdah.object.page.size": str(PAGE_SIZE)}


class ObjectPlace(Place):
    page_size = PAGE_SIZE
    traits: tuple[str, ...] = ("objects", "holds_no_lease", "names_hold_colons")

    def __init__(self, origin: str) -> None:
        """`origin` is the scheme and the authority."""
        super().__init__(origin, f"/test-{uuid.uuid4().hex[:12]}")

    @abstractmethod
    def put(self, key: str, data: bytes = b"") -> None: ...

    @abstractmethod
    def get(self, key: str) -> bytes: ...

    @abstractmethod
    def delete(self, key: str) -> None: ...

    @abstractmethod
    def keys(self, prefix: str) -> list[str]:
        """All that start with `prefix`. Any kind of directory marker is given with a final `/`."""

    def key(self, name: str = "") -> str:
        return self.path(name).removeprefix("/")

    def touch(self, names: Iterable[str], data: bytes = b"") -> None:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda name: self.put(self.key(name), data), names))

    def read(self, name: str) -> bytes:
        return self.get(self.key(name))

    def mkdir(self, name: str) -> str:
        self.put(self.key(name) + "/")
        return self.url(name)

    def exists(self, name: str) -> bool:
        return bool(self._keys_within(name))

    def remove(self, name: str) -> None:
        for key in reversed(self._keys_within(name)):
            self.delete(key)

    def symlink(self, name: str, target: str) -> None:
        raise NotImplementedError('mark the test with needs("links")')

    def chmod(self, name: str, mode: int) -> None:
        raise NotImplementedError('mark the test with needs("modes")')

    def set_mtime(self, name: str, seconds: float) -> None:
        raise NotImplementedError('mark the test with needs("times")')

    def _keys_within(self, name: str) -> list[str]:
        own = self.key(name)
        return [key for key in self.keys(own) if key == own or key.startswith(own + "/")]

    def _walk(self, name: str) -> Iterable[str]:
        paths = {"/" + key for key in self.keys(self.key(name) + "/")}
        paths |= {f"{parent}/" for path in paths for parent in PurePosixPath(path).parents}
        top = self.path(name) + "/"
        return (path for path in paths if path.startswith(top) and path != top)
