import posixpath
from io import BytesIO

import pytest

from gate.extensions.promotion.files import UnreadableError
from gate.extensions.promotion.verify import verify_bundle
from tests.support.bundles import BundleBuilder


class MemoryStorage:
    """Avoids writing a hundred files in each test that does not depend on the file system."""

    def __init__(self, bundle):
        self.files = {posixpath.normpath(path): data for path, data in bundle.render().items()}

    def read_link(self, _):
        return None

    def open(self, path):
        if path not in self.files:
            raise UnreadableError("does not exist.")
        return BytesIO(self.files[path])


@pytest.fixture
def bundle():
    return BundleBuilder()


@pytest.fixture
def verify():
    return lambda bundle: verify_bundle(MemoryStorage(bundle))
