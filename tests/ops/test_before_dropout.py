import numpy as np
import pytest
import torch

from sdgnn.models import mlp
from sdgnn.models.base import Inputs
from sdgnn.ops.activation import activate
from sdgnn.ops.before_dropout import BeforeDropout
from sdgnn.ops.noise import Mask, seeded_noise


@pytest.mark.parametrize(("rows", "columns", "units"), [(1, 1, 1), (161, 300, 7), (80, 128, 128)])
def test_after_dropout_it_is_the_whole_product(rows, columns, units):
    random = np.random.default_rng(0)
    x = random.standard_normal((rows, columns), np.float32)
    weight = torch.tensor(random.standard_normal((columns, units), np.float32), requires_grad=True)
    grad, mask = torch.tensor(random.standard_normal((rows, units), np.float32)), Mask(0.7, 12345)
    ours = activate(BeforeDropout(x).times(weight, mask), mask=mask)
    whole = mask.apply((torch.from_numpy(x) @ weight).relu())
    torch.testing.assert_close(ours, whole, atol=2e-4, rtol=1e-4)
    gradients = (torch.autograd.grad(out, weight, grad) for out in (ours, whole))
    torch.testing.assert_close(*gradients, atol=2e-4, rtol=1e-4)


def test_the_classifier_takes_it_for_training_alone(monkeypatch):
    x = np.random.default_rng(0).standard_normal((150, 1200), np.float32)
    data, rows = Inputs(x, 3, torch.device("cpu"), widths=(600, 1200)), torch.arange(20, 140)
    model, products, times = mlp.MLP(data, 16, 0.7, 2), [], BeforeDropout.times

    def scores(threads):
        monkeypatch.setattr(torch, "get_num_threads", lambda: threads)
        numbers = rows.clone()
        with seeded_noise(0):
            return model.train()(data, numbers), model.eval()(data, numbers)

    monkeypatch.setattr(BeforeDropout, "times", lambda *given: products.append(1) or times(*given))
    torch.testing.assert_close(scores(threads=1), scores(threads=8))
    assert len(products) == 2
