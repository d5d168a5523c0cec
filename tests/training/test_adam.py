import torch

from sdgnn.training.adam import Adam


def test_it_takes_the_steps_of_torchs_own():
    start = torch.randn(2, 5, 3, generator=torch.Generator().manual_seed(0))
    ours, theirs = ([part.clone().requires_grad_() for part in start] for _ in range(2))
    optimiser = Adam(ours, 0.01, 1e-3)
    stock = torch.optim.Adam(theirs, 0.01, weight_decay=1e-3, fused=True)
    for step in range(6):
        for parameters in (ours, theirs):  # the second has a gradient in every other step
            sum(p.sin().sum() for p in parameters[: 1 + step % 2]).backward()
        optimiser.step()
        stock.step()
        stock.zero_grad()
    assert torch.equal(torch.stack(ours), torch.stack(theirs))
    assert not torch.equal(ours[1], start[1])
