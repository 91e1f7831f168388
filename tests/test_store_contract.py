"""The C++ contract suite on each further store. test_googletest.py has it for local and HDFS."""

import pytest

from conftest import STORES
from harness.googletest import run_suite
from tools.workspace import built_program

SECURED = [
    pytest.param(name, marks=pytest.mark.full) for name in ("secured_webhdfs", "secured_httpfs")
]


@pytest.mark.every_store
@pytest.mark.parametrize("place", [*STORES, *SECURED], indirect=True)
def test_contract(preset, howdah, place):
    variables = howdah.environment | {
        "HOWDAH_PLACE": place.url(),
        "HOWDAH_TRAITS": ",".join(place.traits),
        "HOWDAH_REFUSED_NAMES": place.refused_names,
        "HOWDAH_PAGE_SIZE": str(place.page_size),
    }
    run_suite(built_program("stores_tests", preset), "Given/StoreContract", variables)
