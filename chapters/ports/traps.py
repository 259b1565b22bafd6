"""Chapter 14's tables and traps, in PyTorch:  python traps.py inputs/traps.txt"""

import sys

import torch

from helpers import porting

given = porting.load(sys.argv[1])
A, B, v = (torch.tensor(given[name]) for name in "ABv")
cell = torch.nn.RNNCell(input_size=3, hidden_size=5)

results = {
    "entry": A[0, 2],
    "columns": A[:, 0:2],
    "elementwise": A * A,
    "product": A @ B,
    "transpose": A.T,
    "add_row": A + v,
    "exp": A.exp(),
    "row_sums": A.sum(dim=1),
    "dims": A.shape,
    "bits": torch.finfo(cell.weight_ih.dtype).bits,
}
results |= {name: parameter.shape for name, parameter in cell.named_parameters()}
print(porting.as_text(results), end="")
