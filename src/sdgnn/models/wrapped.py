"""Any torch module whose `forward` takes `x` and `edge_index`, as a model for the loop."""

import inspect

import numpy as np
import torch
from torch import Tensor, nn

from sdgnn.errors import SdgnnError
from sdgnn.models.base import Inputs, Model


class Wrapped(Model):
    def __init__(self, data: Inputs, module: nn.Module, name: str) -> None:
        nn.Module.__init__(self)
        if not isinstance(module, nn.Module):
            raise SdgnnError(f"{name} must make a torch.nn.Module; got {type(module).__name__}.")
        if not any(parameter.requires_grad for parameter in module.parameters()):
            raise SdgnnError(f"{name} has no parameters to train.")
        try:
            inspect.signature(module.forward).bind("x", "edge_index")
        except TypeError as error:
            raise SdgnnError(f"{name} is called as forward(x, edge_index): {error}.") from None
        except ValueError:
            pass  # TorchScript shows no signature
        self.module, self.name = module.to(data.device), name
        # Each fit has its own tensors, so a module that writes to them spoils no other fit.
        x = (
            data.features.copy()
            if isinstance(data.features, np.ndarray)
            else data.features.toarray()
        )
        self.x = torch.from_numpy(x).to(data.device, torch.get_default_dtype())
        edges = np.stack(data.adjacency.tocoo().coords, dtype=np.int64)
        self.edge_index = torch.from_numpy(edges).to(data.device)
        if any(map(nn.parameter.is_lazy, [*module.parameters(), *module.buffers()])):
            with torch.no_grad():  # such layers take their shapes from the first input
                module.eval()(self.x, self.edge_index)

    def forward(self, data: Inputs, rows: Tensor) -> Tensor:
        scores = self.module(self.x, self.edge_index)
        shape = data.num_nodes, data.num_classes
        if isinstance(scores, Tensor) and scores.ndim == 1:
            scores = scores[:, None]
        if not isinstance(scores, Tensor) or scores.shape != shape:
            found = tuple(scores.shape) if isinstance(scores, Tensor) else type(scores).__name__
            raise SdgnnError(
                f"{self.name} must return one tensor of nodes × out_channels, {shape}; got {found}."
            )
        return scores.index_select(0, rows)
