import doctest

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from sklearn.base import clone

from projects import read_rows
from vopo import InputError, RandomForest, VoPo, read_fcs
from vopo.simulation.blood import MARKERS, Scenario, simulate_sample

SMALL = VoPo(centers=50, solutions=4, clusters=20, keep=15, features=["frequency", "functional"], state_markers=["pS6"])


@pytest.fixture(scope="module")
def samples():
    return [pd.DataFrame(simulate_sample(Scenario(cells=500), subject)[0], columns=MARKERS) for subject in range(8)]


def test_a_sample_is_transformed_alike_alone_and_with_its_columns_reordered(samples):
    transformer = clone(SMALL)
    fitted = transformer.fit_transform(samples)
    assert fitted.shape == (8, 4 * 15 * 2) == (8, len(transformer.get_feature_names_out()))
    assert np.isfinite(fitted).all()
    assert np.array_equal(transformer.transform([samples[3][MARKERS[::-1]]])[0], fitted[3])


@pytest.mark.filterwarnings("ignore:Transforming to str index")
def test_anndata_gives_the_features_of_the_same_data_frames(samples, tmp_path):
    anndata = pytest.importorskip("anndata")
    annotated = [anndata.AnnData(sample) for sample in samples]
    annotated[1].X = csr_matrix(annotated[1].X)
    annotated[2] = annotated[2][:, MARKERS[::-1]]
    annotated[3].write_h5ad(tmp_path / "on_disk.h5ad")
    annotated[3] = anndata.read_h5ad(tmp_path / "on_disk.h5ad", backed="r")
    assert np.array_equal(clone(SMALL).fit_transform(annotated), clone(SMALL).fit_transform(samples))
    with pytest.raises(InputError, match="an AnnData per sample"):
        clone(SMALL).fit(annotated[0])


@pytest.mark.parametrize("random_state", [None, np.random.RandomState(0)])
def test_a_drawn_seed_differs_between_fits_and_holds_for_transform(samples, random_state):
    transformer = clone(SMALL).set_params(random_state=random_state)
    first = transformer.fit_transform(samples)
    assert np.array_equal(transformer.transform(samples), first)
    assert not np.array_equal(transformer.fit_transform(samples), first)


def test_equal_random_states_give_equal_features(samples):
    one, other = (clone(SMALL).set_params(random_state=np.random.RandomState(5)) for _ in range(2))
    assert np.array_equal(one.fit_transform(samples), other.fit_transform(samples))


@pytest.mark.parametrize("public", [VoPo, RandomForest])
def test_the_docstrings_example_gives_what_it_shows(public):
    example = doctest.DocTestParser().get_doctest(public.__doc__, {}, public.__name__, None, None)
    result = doctest.DocTestRunner().run(example)
    assert result.attempted
    assert not result.failed


def test_a_missing_marker_is_named(samples):
    with pytest.raises(InputError, match="Sample 1 has no column for CD4"):
        clone(SMALL).fit([samples[0], samples[1].drop(columns="CD4")])


def test_the_transformer_gives_the_workflows_features(finished_project):
    sheet = sorted(read_rows(finished_project / "data/samples.tsv"), key=lambda row: row["sample"])
    samples = [np.arcsinh(read_fcs(finished_project / "data" / row["file"]) / 5) for row in sheet]
    transformer = VoPo(centers=150, solutions=4, clusters=20, keep=16)
    ours = transformer.fit_transform(samples)
    theirs = pd.read_csv(finished_project / "results/features/frequency.tsv", sep="\t")
    assert ours == pytest.approx(theirs[transformer.get_feature_names_out()].to_numpy(), abs=1e-6)
