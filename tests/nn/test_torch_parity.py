"""Outputs and gradients against PyTorch's own layers, where it is installed."""

import numpy as np
import pytest

from benchmarks import twins
from helpers import nn

N, T, D, H = 2, 5, 3, 4


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch", reason="parity tests need torch")


def assert_parity(torch, layer, inputs, peer):
    """`peer` takes the layer's float inputs and then its parameters, as tensors."""
    floats = [array for array in inputs if array.dtype.kind == "f"]
    arrays = floats + [parameter.value for parameter in layer.parameters()]
    tensors = [torch.tensor(array, requires_grad=True) for array in arrays]
    expected, output = peer(*tensors), layer.forward(*inputs)
    np.testing.assert_allclose(output, expected.detach(), atol=1e-12)

    above = [np.random.default_rng(1).normal(size=output.shape)] if np.ndim(output) else []
    expected.backward(*map(torch.tensor, above))
    returned = layer.backward(*above)
    gradients = list(returned) if isinstance(returned, tuple) else [returned] * len(floats)
    gradients += [parameter.grad for parameter in layer.parameters()]
    for gradient, tensor in zip(gradients, tensors, strict=True):
        np.testing.assert_allclose(gradient, tensor.grad, atol=1e-12)


def recurrent(torch, module, Wx, Wh, b, *inputs):
    values = [Wx.T, Wh.T, b, torch.zeros_like(b)]  # transposed, and with two biases
    names = [name for name, _ in module.named_parameters()]
    return torch.func.functional_call(module, dict(zip(names, values, strict=True)), inputs)


@pytest.mark.parametrize("activation", [nn.Sigmoid, nn.ReLU, nn.Tanh])
def test_two_layer_net(torch, activation, rng):
    bend, linear = getattr(torch.nn, activation.__name__)(), torch.nn.functional.linear
    assert_parity(
        torch,
        nn.TwoLayerNet(D, H, T, rng, activation),
        [rng.normal(size=(N, D))],
        lambda x, W1, b1, W2, b2: linear(bend(linear(x, W1.T, b1)), W2.T, b2),
    )


def test_masked_loss(torch, rng):
    labels = rng.integers(D, size=(N, T))
    assert_parity(
        torch,
        nn.SoftmaxCrossEntropy(),
        [rng.normal(size=(N, T, D)), labels, labels != 0],
        lambda z: torch.nn.functional.cross_entropy(z.mT, torch.tensor(labels), ignore_index=0),
    )


def test_rnn_cell_and_rnn(torch, rng):
    weights = [rng.normal(size=shape) for shape in [(D, H), (H, H), (H,)]]
    assert_parity(
        torch,
        nn.RNNCell(*weights),
        [rng.normal(size=(N, D)), rng.normal(size=(N, H))],
        lambda x, h, *w: recurrent(torch, torch.nn.RNNCell(D, H), *w, x, h),
    )
    assert_parity(
        torch,
        nn.RNN(*weights),
        [rng.normal(size=(N, T, D))],
        lambda xs, *w: recurrent(torch, torch.nn.RNN(D, H, batch_first=True).double(), *w, xs)[0],
    )


@pytest.mark.parametrize(
    ("ours", "theirs", "options"),
    [(nn.SGD, "SGD", {"momentum": 0.9}), (nn.Adam, "AdamW", {"weight_decay": 0.3})],
)
def test_optimisers(torch, ours, theirs, options, rng):
    parameter = nn.Parameter(rng.normal(size=(D, H)))
    tensor = torch.tensor(parameter.value)
    pair = ours([parameter], 0.1, **options), getattr(torch.optim, theirs)([tensor], 0.1, **options)
    for gradient in rng.normal(size=(10, D, H)):
        parameter.grad, tensor.grad = gradient, torch.tensor(gradient)
        for optimiser in pair:
            optimiser.step()
    np.testing.assert_allclose(parameter.value, tensor, atol=1e-12)


def test_embedding(torch, rng):
    ids = rng.integers(H, size=(N, T))
    lookup = torch.nn.functional.embedding
    assert_parity(
        torch, nn.Embedding(rng.normal(size=(H, D))), [ids], lambda W: lookup(torch.tensor(ids), W)
    )


def test_dropout_scales_what_it_keeps_as_torch_does(torch, rng):
    layer = nn.Dropout(0.2, rng)
    with layer.training():
        ours = layer.forward(np.ones(999))
    np.testing.assert_allclose(np.unique(ours), torch.dropout(torch.ones(999), 0.2, True).unique())


def test_lstm(torch, rng):
    peer = torch.nn.LSTM(D, H, batch_first=True).double()
    layer = nn.LSTM(*(rng.normal(size=shape) for shape in [(D, 4 * H), (H, 4 * H), (4 * H,)]))
    assert_parity(
        torch, layer, [rng.normal(size=(N, T, D))], lambda xs, *w: recurrent(torch, peer, *w, xs)[0]
    )


def test_language_model(torch, rng):
    ids, targets = rng.integers(7, size=(2, N, T))
    peer = torch.nn.LSTM(H, H, batch_first=True).double()

    def loss(E, Wx, Wh, b, bias):
        hs, _ = recurrent(torch, peer, Wx, Wh, b, E[torch.tensor(ids)])
        return torch.nn.functional.cross_entropy((hs @ E.T + bias).mT, torch.tensor(targets))

    assert_parity(
        torch, nn.LanguageModel(np.arange(7), H, rng, dtype=np.float64), [ids, targets], loss
    )


def test_attention_and_layer_norm(torch, rng):
    functional, mask = torch.nn.functional, rng.random((N, T, H)) < 0.5
    inputs = [rng.normal(size=shape) for shape in [(N, T, D), (N, H, D), (N, H, 6)]]
    attend = functional.scaled_dot_product_attention
    assert_parity(
        torch, nn.Attention(), [*inputs, mask], lambda *qkv: attend(*qkv, torch.tensor(mask))
    )
    layer = nn.LayerNorm(*rng.normal(size=(2, D)))
    assert_parity(torch, layer, inputs[:1], lambda x, g, b: functional.layer_norm(x, [D], g, b))


@pytest.mark.parametrize("kind", ["transformer", "translator"])
def test_whole_models_agree_down_to_the_embeddings_gradient(torch, kind, rng):
    inputs = [rng.integers(7, size=(N, T)), rng.integers(7, size=(N, D))]
    model = nn.Translator(7, 8, rng, dtype=np.float64)
    if kind == "transformer":
        model, inputs = nn.Transformer(7, 6, 8, 2, 2, rng, np.float64), inputs[:1]
    for parameter in model.parameters():
        parameter.value += rng.normal(0, 0.1, parameter.value.shape)
    forward, tensors = getattr(twins, kind)(model)
    logits, expected = model.forward(*inputs), forward(*map(torch.tensor, inputs))
    np.testing.assert_allclose(logits, expected.detach(), atol=1e-12)
    model.backward(logits.copy())
    expected.backward(expected.detach())
    for parameter, tensor in zip(model.parameters()[:2], tensors[:2], strict=True):
        np.testing.assert_allclose(parameter.grad, tensor.grad, atol=1e-11)
