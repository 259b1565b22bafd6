"""A trained network together with everything that it takes to use it on new rows."""

import json
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from helpers import nn
from helpers.arrays import Array, check_shape

FORMAT_VERSION = 1
WEIGHTS = ["W1", "b1", "W2", "b2"]


@dataclass(frozen=True)
class Classifier:
    """An affine-ReLU-affine `network`, the scaling of its inputs, and the names at both ends."""

    network: nn.Sequential
    mean: Array
    scale: Array
    columns: dict[str, list[str]]
    class_names: list[str]

    def __post_init__(self) -> None:
        if [type(layer) for layer in self.network.layers] != [nn.Affine, nn.ReLU, nn.Affine]:
            raise ValueError("the file format holds only networks of Affine, ReLU, Affine")

    def probabilities(self, x: Array) -> Array:
        """Return (N, C) probabilities for unscaled samples. A row with NaN gives NaN."""
        check_shape("x", x, ("N", len(self.mean)))
        return nn.softmax(self.network.forward((x - self.mean) / self.scale))

    def save(self, path: str | Path) -> None:
        """Write one .npz file, with no pickle in it."""
        arrays = dict(zip(WEIGHTS, (p.value for p in self.network.parameters()), strict=True))
        arrays |= {
            "mean": self.mean,
            "scale": self.scale,
            "format_version": np.array(FORMAT_VERSION),
        }
        arrays["names"] = np.array(
            json.dumps({"columns": self.columns, "classes": self.class_names})
        )
        with Path(path).open("wb") as file:  # given a name, NumPy would add .npz to it
            np.savez(file, allow_pickle=False, **arrays)

    @classmethod
    def load(cls, path: str | Path) -> "Classifier":
        """Read what `save` wrote."""
        try:
            with np.load(path, allow_pickle=False) as file:
                version = int(file["format_version"])
                if version == FORMAT_VERSION:
                    W1, b1, W2, b2 = (file[name] for name in WEIGHTS)
                    network = nn.Sequential(nn.Affine(W1, b1), nn.ReLU(), nn.Affine(W2, b2))
                    names = json.loads(file["names"].item())
                    return cls(
                        network, file["mean"], file["scale"], names["columns"], names["classes"]
                    )
        except (EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile) as error:
            raise ValueError(
                f"{Path(path).name} is not a saved Classifier, or is damaged"
            ) from error
        raise ValueError(
            f"{Path(path).name} has format version {version}: upgrade backprop-by-hand"
        )
