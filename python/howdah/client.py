"""Which cluster to use, and as whom."""

from functools import cache, partial
from typing import Unpack

from howdah import _native
from howdah.options import ClientOptions


class Client(_native.Session):
    """The configuration, identity and connections that calls share.

    Nothing is read or opened before a call needs it. It may be used from many threads and after
    `fork`. A pickle holds the options as they were given, and nothing that they lead to.
    """

    def __init__(self, **options: Unpack[ClientOptions]) -> None:
        super().__init__(options)
        self.options = options

    def __reduce__(self) -> tuple[partial["Client"], tuple[()]]:
        return partial(type(self), **self.options), ()


@cache
def default_client() -> Client:
    """For calls that name none. It goes by the environment as its first call finds it."""
    return Client()
