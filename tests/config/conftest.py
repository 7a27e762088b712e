import pytest

from bayesopt_cli.config.load import load_config
from bayesopt_cli.core.errors import InputError


@pytest.fixture
def load(project):
    """Loads YAML text. An objective is added at its end if it has none."""

    def load(text, **overrides):
        objective = "" if "imize" in text else "\nminimize: loss\n"
        path = project.config(text)
        path.write_bytes(path.read_bytes() + objective.encode())
        return load_config(path, overrides)

    return load


@pytest.fixture
def refusal(load):
    """The message with which YAML text is refused."""

    def refusal(text, **overrides):
        with pytest.raises(InputError) as error:
            load(text, **overrides)
        return str(error.value)

    return refusal
