"""From the vectors of a text's tokens to the text's vector."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from sdgnn.text.recipe import Normalisation, Projection


def pool(states: Tensor, mask: Tensor, mode: str) -> Tensor:
    """Pool `states` (texts x tokens x width) over the tokens in `mask`. Padding is on the right."""
    positions = torch.arange(1, mask.shape[1] + 1, device=mask.device)
    texts = torch.arange(len(states), device=mask.device)
    if mode == "cls":
        return states[texts, mask.argmax(1)]
    if mode == "lasttoken":
        return states[texts, (mask * positions).argmax(1)]
    if mode == "max":
        return states.masked_fill(mask[..., None] == 0, -torch.inf).amax(1)
    weights = mask * positions if mode == "weightedmean" else mask
    total = weights.sum(1, keepdim=True).clamp(min=1)
    divisor = total.sqrt() if mode == "mean_sqrt_len_tokens" else total
    return (states * weights[..., None]).sum(1) / divisor


def load_step(
    step: Projection | Normalisation, folder: Path, device: torch.device
) -> Callable[[Tensor], Tensor]:
    """A step that follows the pooling, in float32."""
    if isinstance(step, Normalisation):
        return partial(functional.normalize, dim=1)
    path = folder / step.weights
    if path.suffix == ".safetensors":
        stored = load_file(path)
    else:
        stored = torch.load(path, map_location="cpu", weights_only=True)
    outputs, inputs = stored["linear.weight"].shape
    layer = torch.nn.Sequential()
    layer.add_module("linear", torch.nn.Linear(inputs, outputs, bias="linear.bias" in stored))
    layer.add_module("activation_function", getattr(torch.nn, step.activation)())
    layer.load_state_dict(stored)
    return layer.to(device).eval()
