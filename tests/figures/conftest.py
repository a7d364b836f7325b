import pytest

from vopo.figures.gallery import open_gallery


@pytest.fixture
def gallery(tmp_path):
    with open_gallery(tmp_path) as opened:
        yield opened
