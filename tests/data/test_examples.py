import pytest

from nbtrain.data.examples import EXAMPLES, example
from nbtrain.errors import NbtrainError


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_is_repeatable_and_ends_with_its_target(name):
    table, settings = example(name), EXAMPLES[name].settings
    assert table.columns[-1] == settings.get("target", settings.get("label"))
    assert table.equals(example(name))


def test_a_misspelt_name_suggests_the_nearest():
    with pytest.raises(NbtrainError, match='Did you mean "concrete"'):
        example("concret")
