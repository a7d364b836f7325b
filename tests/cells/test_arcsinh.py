import numpy as np

from vopo.cells.arcsinh import arcsinh


def test_it_is_within_the_last_digit_of_numpys_in_double_precision():
    sizes = np.concatenate([np.geomspace(1e-38, 1e30, 50_001), np.linspace(0, 3, 50_000), [np.nan]])
    values = np.column_stack([sizes, -sizes]).astype(np.float32)
    exact = np.arcsinh(values.astype(float))
    np.testing.assert_allclose(arcsinh(values), exact, rtol=0.51 * np.finfo(np.float32).eps)


def test_a_value_does_not_depend_on_its_place_in_the_block():
    values = np.random.default_rng(0).normal(scale=30, size=101).astype(np.float32)
    assert arcsinh(values).tolist() == [arcsinh(value[None])[0] for value in values]
