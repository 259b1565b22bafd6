"""Layers, losses, optimisers, the training loop and the gradient check."""

from helpers.nn.base import Layer, Parameter, as_parameter
from helpers.nn.diagnose import Diagnosis, diagnose
from helpers.nn.gradcheck import (
    GradientReport,
    check_gradients,
    compare_gradients,
    numerical_gradient,
)
from helpers.nn.layers import Affine, Dropout, Embedding, ReLU, Sequential, Sigmoid, Tanh
from helpers.nn.losses import SoftmaxCrossEntropy, one_hot, softmax
from helpers.nn.models import TwoLayerNet, he_normal
from helpers.nn.optimisers import SGD, Adam, Optimiser, clip_gradients, ramp
from helpers.nn.recurrent import RNN, RNNCell
from helpers.nn.skipgram import SkipGram, keep_probabilities, pair_gradients, pair_loss, skipgram
from helpers.nn.training import History, accuracy, batches, check_loss, fit, mean_loss, predict

__all__ = [
    "RNN",
    "SGD",
    "Adam",
    "Affine",
    "Diagnosis",
    "Dropout",
    "Embedding",
    "GradientReport",
    "History",
    "Layer",
    "Optimiser",
    "Parameter",
    "RNNCell",
    "ReLU",
    "Sequential",
    "Sigmoid",
    "SkipGram",
    "SoftmaxCrossEntropy",
    "Tanh",
    "TwoLayerNet",
    "accuracy",
    "as_parameter",
    "batches",
    "check_gradients",
    "check_loss",
    "clip_gradients",
    "compare_gradients",
    "diagnose",
    "fit",
    "he_normal",
    "keep_probabilities",
    "mean_loss",
    "numerical_gradient",
    "one_hot",
    "pair_gradients",
    "pair_loss",
    "predict",
    "ramp",
    "skipgram",
    "softmax",
]
