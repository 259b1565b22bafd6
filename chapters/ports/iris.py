"""iris.pl line for line in NumPy, to time beside it:  python iris.py inputs/iris.txt"""

import sys

import numpy as np

from helpers import porting

given = porting.load(sys.argv[1])
x, t, W1, b1, W2, b2 = (given[name] for name in ["x", "t", "W1", "b1", "W2", "b2"])


def forward(x):
    a = x @ W1 + b1
    h = a * (a > 0)
    z = h @ W2 + b2
    e = np.exp(z - z.max(axis=1, keepdims=True))
    return a, h, z, e / e.sum(axis=1, keepdims=True)


for step in range(int(given["steps"])):
    a, h, z, y = forward(x)
    dz = (y - t) / len(x)
    dW2, db2 = h.T @ dz, dz.sum(axis=0)
    da = (dz @ W2.T) * (a > 0)
    dW1, db1 = x.T @ da, da.sum(axis=0)
    if step == 0:
        loss = -np.log(np.sum(y * t, axis=1)).mean()
        first = dict(a=a, h=h, z=z, y=y, loss=loss, dz=dz, dW2=dW2, db2=db2)
        print(porting.as_text(first | dict(da=da, dW1=dW1, db1=db1)), end="")
    W1 -= given["rate"] * dW1
    b1 -= given["rate"] * db1
    W2 -= given["rate"] * dW2
    b2 -= given["rate"] * db2

y_test = forward(given["x_test"])[-1]
print(porting.as_text(dict(y_test=y_test, predicted=y_test.argmax(axis=1))), end="")
