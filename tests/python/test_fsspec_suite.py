"""fsspec's own suite, from its package, on HDFS."""

import posixpath

import pytest
from fsspec.tests import abstract

from howdah.fs import HowdahFileSystem


class OnHdfs(abstract.AbstractFixtures):
    @pytest.fixture
    def fs(self, client_options):
        return HowdahFileSystem(**client_options)

    @pytest.fixture
    def fs_path(self, hdfs):
        return hdfs.path()

    @pytest.fixture
    def fs_join(self):
        return posixpath.join


class TestCopy(abstract.AbstractCopyTests, OnHdfs):
    pass


class TestGet(abstract.AbstractGetTests, OnHdfs):
    pass


class TestPut(abstract.AbstractPutTests, OnHdfs):
    pass


class TestOpen(abstract.AbstractOpenTests, OnHdfs):
    pass


class TestPipe(abstract.AbstractPipeTests, OnHdfs):
    pass
