import numpy as np
import pytest

from helpers import files


def test_text_does_not_become_a_formula(tmp_path):
    files.write_csv(tmp_path / "a.csv", ["@x", "y"], [["=1+1", -1], ["-1", "猫, <b>"]])
    assert (
        tmp_path / "a.csv"
    ).read_bytes().decode() == "\ufeff'@x,y\r\n'=1+1,-1\r\n-1,\"猫, <b>\"\r\n"


def test_gensim_loads_the_vectors(tmp_path, rng):
    gensim = pytest.importorskip("gensim", reason="needs gensim")
    words, vectors = ["猫", "$x$", "<b>"], rng.normal(size=(3, 5))
    files.write_word2vec(tmp_path / "v.txt", words, vectors)
    loaded = gensim.models.KeyedVectors.load_word2vec_format(str(tmp_path / "v.txt"))
    assert loaded.index_to_key == words
    np.testing.assert_allclose(loaded.vectors, vectors, rtol=1e-6)


def test_a_word_with_a_space_is_refused_before_writing(tmp_path):
    with pytest.raises(ValueError, match="'new york'"):
        files.write_word2vec(tmp_path / "v.txt", ["new york"], np.ones((1, 2)))
    assert not any(tmp_path.iterdir())
