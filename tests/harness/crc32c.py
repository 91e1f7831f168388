"""CRC32C, which Python lacks, from the environment's copy of Google's library."""

import ctypes

from tools.workspace import PREFIX

_value = ctypes.CDLL(str(PREFIX / "lib" / "libcrc32c.so")).crc32c_value
_value.argtypes = [ctypes.c_char_p, ctypes.c_size_t]
_value.restype = ctypes.c_uint32


def crc32c(data: bytes) -> int:
    return int(_value(data, len(data)))
