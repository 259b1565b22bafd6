import pytest

from helpers import text


def test_ids_follow_first_appearance(vocab):
    assert vocab.id_to_word == ["you", "say", "goodbye", "and", "i", "hello", "."]
    assert vocab.word_to_id["hello"] == 5
    assert vocab.encode(["i", "say", "."]).tolist() == [4, 1, 6]
    assert vocab.decode([4, 1, 6]) == ["i", "say", "."]


def test_rare_words_become_the_stand_in():
    vocab = text.Vocabulary(iter("abacbd"), min_count=2, unknown="?")
    assert vocab.id_to_word == ["a", "b", "?"]
    assert vocab.counts.tolist() == [2, 2, 2]
    assert vocab.encode(list("bcz")).tolist() == [1, 2, 2]


def test_a_stand_in_that_is_already_in_the_text_gets_one_id():
    vocab = text.Vocabulary(list("??aab"), min_count=2, unknown="?")
    assert dict(zip(vocab.id_to_word, vocab.counts, strict=True)) == {"?": 3, "a": 2}


def test_errors_name_the_cause(vocab):
    with pytest.raises(ValueError, match="text is empty"):
        text.Vocabulary(text.tokenize(" \n"))
    with pytest.raises(ValueError, match="lower min_count"):
        text.Vocabulary(["a"], min_count=2)
    with pytest.raises(ValueError, match="'Helo' is not in the vocabulary; did you mean 'hello'"):
        vocab.encode(["Helo"])
    with pytest.raises(TypeError, match="not a string"):
        vocab.encode("you say")
    with pytest.raises(ValueError, match="includes -1"):
        vocab.decode([-1])
