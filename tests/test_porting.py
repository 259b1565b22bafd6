import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse

from helpers import porting

W = np.random.default_rng(0).normal(size=(4, 6))


def changed(place, value):
    array = W.copy()
    array[place] = value
    return array


def test_the_format_worked_by_hand():
    named = {"W": np.array([[1, 4], [2, 5], [3, 6]]).T, "rate": 0.5, "S": sparse.eye_array(1)}
    assert porting.as_text(named) == "W 2 3 : 1.0 2.0 3.0 4.0 5.0 6.0\nrate : 0.5\nS 1 1 : 1.0\n"
    loaded = porting.from_text("\nW 2 3: 1 2 3 4 5 6\r\nrate : -Inf\n")
    assert [array.tolist() for array in loaded.values()] == [[[1, 2, 3], [4, 5, 6]], -np.inf]


@given(arrays(np.float64, array_shapes(min_dims=0, max_dims=4, min_side=0)))
def test_text_loses_nothing(array):
    loaded = porting.from_text(porting.as_text({"a": array}))["a"]
    np.testing.assert_array_equal(loaded, array, strict=True)


def test_export_replaces_a_file_only_when_told(tmp_path):
    path = tmp_path / "arrays.txt"
    porting.export(path, {"a": 1})
    porting.export(path, {"a": 1})  # a cell run twice
    with pytest.raises(FileExistsError, match="overwrite=True"):
        porting.export(path, {"a": 2})
    with pytest.raises(TypeError, match="b must hold real numbers"):
        porting.export(path, {"a": 2, "b": 1j}, overwrite=True)
    assert porting.load(path) == {"a": 1}
    porting.export(path, {"a": 2}, overwrite=True)
    assert porting.load(path) == {"a": 2}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_load_reads_what_a_shell_redirects(tmp_path, encoding):
    (tmp_path / "out.txt").write_text("δ : 2\n", encoding=encoding)
    assert porting.load(tmp_path / "out.txt") == {"δ": 2}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no arrays"),
        (b"a : 1\nhello", "line 2: expected"),
        (b": 1", "line 1: expected"),
        (b"a -1 : 1", "line 1: expected"),
        (b"a 2 3 : 1 2", r"shape \(2, 3\), but 2 numbers"),
        (b"a : 1,5", "line 1: .*'1,5'"),
        (b"a : 1\na : 1", "line 2: a appears twice"),
        (b"\x93NUMPY", "decode"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, content, message):
    (tmp_path / "out.txt").write_bytes(content)
    with pytest.raises(ValueError, match=f"out.txt: .*{message}"):
        porting.load(tmp_path / "out.txt")


@pytest.mark.parametrize("name", ["", "two words", "a:b", "a\n"])
def test_a_name_that_could_not_be_read_back_is_refused(name):
    with pytest.raises(ValueError, match="one word"):
        porting.as_text({name: 1})


@pytest.mark.parametrize(
    ("want", "got", "diagnosis"),
    [
        (W, W + 1e-10, "agrees"),
        (1e9 * W, 1e9 * W * (1 + 1e-12), "agrees"),
        ([1, -np.inf], [1, -np.inf], "agrees"),
        ([1, -np.inf], [1, 0], "values"),
        (W, changed((0, 0), np.nan), "not finite"),
        (W, changed((0, 0), np.inf), "not finite"),
        (W[0], W[:1], "extra axis"),
        (W, W.T, "transposed"),
        (W[:, :4], W[:, :4].T, "transposed"),
        (W, W.reshape(6, 4), "reversed shape"),
        (W, W.ravel().reshape(4, 6, order="F"), "column-major"),
        (W, W.ravel("F").reshape(4, 6), "column-major"),
        (W[:, :3], W[:, :4], "slice end"),
        (W, W[:-1], "slice end"),
        (W, W[0], "shape"),
        (np.ones((2, 3)), np.ones(3), "shape"),  # broadcasting would call these equal
        (W, -W, "sign"),
        ([0, 2, 1], [1, 3, 2], "off by one"),
        (W, W.astype(np.float32), "rounding"),
        (W, W + 1e-8, "rounding"),
        (W, W * [1, -1, 1, 1, -1, 1], "some signs"),
        (W, 50 * W, "factor"),
        (1e-7 * W, 2e-7 * W, "factor"),
        (W, np.roll(W, 1, axis=0), "shifted"),
        (W, np.roll(W, -1, axis=1), "shifted"),
        (2.0, 7.0, "values"),
        (W, 0 * W, "values"),
        (0 * W, W, "values"),
    ],
)
def test_diagnosis(want, got, diagnosis):
    found = porting.compare({"a": want}, {"a": got})
    assert (found.diagnosis, bool(found)) == (diagnosis, diagnosis == "agrees")


def test_it_stops_at_the_first_in_the_expected_order():
    port = {"c": -W, "b": changed((2, 5), 9), "a": W, "spare": 0}
    found = porting.compare(dict.fromkeys("abc", W), port)
    assert (found.agreed, found.name) == (["a"], "b")
    assert repr(found).startswith("✓ a\n✗ b differs most at [2, 5]: 9 in place")
    assert porting.compare({"d": W}, port).diagnosis == "missing"


def test_the_factor_is_named_and_the_tolerance_obeyed():
    assert "is 50 times" in repr(porting.compare({"a": W}, {"a": 50 * W}))
    assert porting.compare({"a": W}, {"a": W.astype(np.float32)}, tolerance=1e-5)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (({}, {"a": 1}), ValueError, "no arrays"),
        (({"a": 1}, "out.txt"), TypeError, "`load` reads"),
        (({"a": np.nan}, {"a": 1}), ValueError, "expected a holds NaN"),
        (({"a": 1}, {"a": 1}, 0), ValueError, "tolerance"),
    ],
)
def test_a_meaningless_comparison_is_refused(arguments, error, message):
    with pytest.raises(error, match=message):
        porting.compare(*arguments)
