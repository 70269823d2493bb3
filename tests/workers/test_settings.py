import pytest

from pqlab_core.errors import InputError
from pqlab_workers.settings import load_settings, settings_path


def test_a_wrong_setting_names_its_table():
    settings_path().write_text('[libraries.mine]\npath = "/opt/liboqs.so"\n')
    with pytest.raises(InputError, match=r"\[libraries.mine\]: kind: Field required"):
        load_settings()
