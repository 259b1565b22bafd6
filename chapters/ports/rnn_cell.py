"""Chapter 5's RNN cell in PyTorch:  python rnn_cell.py inputs/rnn_cell.txt"""

import sys

import torch

from helpers import porting

given = {name: torch.tensor(array) for name, array in porting.load(sys.argv[1]).items()}
x, h_prev = given["x"].requires_grad_(), given["h_prev"].requires_grad_()

cell = torch.nn.RNNCell(*given["Wx"].shape, dtype=torch.float64)
with torch.no_grad():
    cell.weight_ih.copy_(given["Wx"].T)
    cell.weight_hh.copy_(given["Wh"].T)
    cell.bias_ih.copy_(given["b"])
    cell.bias_hh.zero_()  # it starts out random

h = cell(x, h_prev)
h.backward(given["dh"])
results = {
    "h": h.detach(),
    "dWx": cell.weight_ih.grad.T,
    "dWh": cell.weight_hh.grad.T,
    "db": cell.bias_ih.grad,
    "dx": x.grad,
    "dh_prev": h_prev.grad,
    "db_hh": cell.bias_hh.grad,
}
print(porting.as_text(results), end="")
