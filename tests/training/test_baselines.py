"""What makes each baseline that model: stock PyG with the same weights, or its equations."""

import networkx as nx
import numpy as np
import pytest
import torch
from scipy import sparse
from torch.testing import assert_close
from torch_geometric import nn as pyg

from sdgnn import SdgnnError
from sdgnn.aggregation.components import find_components
from sdgnn.graphs.arrays import normalised
from sdgnn.models.base import Inputs
from sdgnn.models.linear import Linear
from sdgnn.models.registry import model_class
from sdgnn.models.tangnn import sampled_mean
from sdgnn.ops.attention import _Attend, portable_attend
from sdgnn.ops.noise import generator
from sdgnn.ops.operators import Sparse
from sdgnn.ops.pooling import portable_winners, take, winners
from sdgnn.ops.tiled import Tiled

N, F, D, C = 40, 30, 16, 2
ALL = torch.arange(N)


@pytest.fixture(params=[0.1, 1], ids=["sparse", "dense"])
def case(request, planted):
    torch.manual_seed(0)
    graph = planted(nodes=N, features=F)
    x = graph.x * (np.random.default_rng(0).random((N, F)) < request.param)
    labels = find_components(graph.adjacency).labels
    data = Inputs(sparse.csr_array(x), C, torch.device("cpu"), graph.adjacency, None, labels)
    assert isinstance(data.x, Sparse) == (request.param < 1)
    return data, torch.from_numpy(x), torch.from_numpy(graph.edge_index)


def build(name, data, depth=3):
    model = model_class(name)(data, D, 0.5, depth).eval()
    with torch.no_grad():
        for parameter in model.parameters():
            parameter.add_(0.1 * torch.randn_like(parameter))  # no zero hides a term
    return model


def dense_s(data):
    return torch.from_numpy(normalised(data.adjacency).toarray())


def load(stock, ours):
    """Give `stock` our parameters, in order."""
    flipped = {id(module.weight) for module in ours.modules() if isinstance(module, Linear)}
    with torch.no_grad():
        for theirs, mine in zip(stock.parameters(), ours.parameters(), strict=True):
            theirs.copy_(mine.T if id(mine) in flipped else mine)
    return stock.eval()


@pytest.mark.parametrize(
    ("name", "stock"),
    [
        ("gcn", lambda: pyg.GCN(F, D, 3, C)),
        ("graphsage", lambda: pyg.GraphSAGE(F, D, 3, C)),
        ("gin", lambda: pyg.GIN(F, D, 3, C, jk="last")),
        ("jknet", lambda: pyg.GCN(F, D, 3, C, jk="cat")),
        ("sgc", lambda: pyg.SGConv(F, C, K=3)),
    ],
)
def test_scores_and_gradients_are_stock_pygs(case, name, stock):
    data, x, edges = case
    ours = build(name, data)
    theirs = load(stock(), ours)
    mine, expected = ours(data, ALL), theirs(x, edges)
    assert_close(mine, expected, atol=1e-4, rtol=1e-4)
    (mine.square().mean() + expected.square().mean()).backward()
    for a, b in zip(ours.parameters(), theirs.parameters(), strict=True):
        assert_close(a.grad.norm(), b.grad.norm(), atol=1e-4, rtol=1e-3)


def test_gat_is_stock_pygs_with_its_columns_ordered_by_channel(case):
    data, x, edges = case
    ours, stock = build("gat", data), pyg.GAT(F, D, 3, C, heads=8, act="elu").eval()

    def by_head(values, dim):
        return values.unflatten(dim, (-1, 8)).transpose(dim, dim + 1).flatten(dim, dim + 1)

    with torch.no_grad():
        for i, conv in enumerate(stock.convs):
            weight = by_head(ours.linears[i].weight, 1)
            conv.lin.weight.copy_((by_head(weight, 0) if i else weight).T)
            conv.att_src.copy_(ours.attentions[i].vectors[0].T)
            conv.att_dst.copy_(ours.attentions[i].vectors[1].T)
            conv.bias.copy_(by_head(ours.biases[i], 0) if i < 2 else ours.biases[i])
    assert_close(ours(data, ALL), stock(x, edges))


def test_the_cpu_kernels_agree_with_the_code_for_other_devices(case):
    pattern = case[0].looped.pattern
    inputs = [torch.randn(N, *shape, requires_grad=True) for shape in ((3, 8), (8,), (8,))]
    results = []
    for attend in (_Attend.apply, portable_attend):
        torch.manual_seed(0)
        out = attend(pattern, *inputs, 0.4)
        results.append((out, *torch.autograd.grad(out.square().sum(), inputs)))
    assert_close(*results, atol=1e-4, rtol=1e-4)
    x = torch.randn(N, 11).round()
    assert torch.equal(winners(pattern, x), portable_winners(pattern, x))
    assert torch.equal(take(x, winners(pattern, x)), x.gather(0, winners(pattern, x).long()))


def test_large_products_agree_with_torch():
    for inputs, outputs in ((32, 32), (128, 7), (16, 128)):
        layer, x = Linear(inputs, outputs), torch.randn(3000, inputs, requires_grad=True)
        ours, stock = (
            (out, *torch.autograd.grad(out.square().mean(), [x, layer.weight]))
            for out in (layer(x), x @ layer.weight + layer.bias)
        )
        assert_close(ours, stock)


@pytest.mark.parametrize(("share", "width"), [(0, 8), (0.01, 8), (0.4, 8), (0.4, 384)])
def test_tiled_products_agree_with_scipy(share, width):
    matrix = sparse.random_array((700, 900), density=share, rng=0, format="csr", dtype=np.float32)
    rows, columns = np.arange(3, 700, 2), slice(250, 850)
    tiled, part = Tiled(matrix, rows, columns), matrix[rows, columns]
    for ours, theirs in ((tiled.times, part), (tiled.transposed_times, part.T)):
        dense = torch.randn(theirs.shape[1], width)
        np.testing.assert_allclose(ours(dense), theirs @ dense.numpy(), atol=1e-4)


def test_sparse_dropout_is_the_same_forwards_and_backwards(case):
    dropped = case[0].x.dropout(0.5, True)
    matrix = dropped.times(torch.eye(F))
    assert_close(dropped.transposed_times(torch.eye(N)).T, matrix)
    assert_close(matrix[matrix != 0], 2 * case[1][matrix != 0])
    assert 0.3 < (matrix != 0).sum() / (case[1] != 0).sum() < 0.7


def test_mlp_ignores_the_edges(case):
    data, x, _ = case
    model = build("mlp", data)
    assert_close(model(data, ALL), model.output((x @ model.blocks[0][0] + model.bias).relu()))


def test_gcnii_has_an_initial_residual_and_an_identity_mapping(case):
    data, x, _ = case
    model = build("gcnii", data)
    h = first = model.input(x).relu()
    for layer, conv in enumerate(model.convs, start=1):
        beta = np.log(0.5 / layer + 1)
        h = (0.9 * dense_s(data) @ h + 0.1 * first) @ torch.lerp(torch.eye(D), conv.weight1, beta)
        h = h.relu()
    assert_close(model(data, ALL), model.output(h))


def test_dagnn_gates_each_hop(case):
    data, x, _ = case
    model = build("dagnn", data)
    hops = [dense_s(data).matrix_power(k) @ model.output(model.input(x).relu()) for k in range(4)]
    assert_close(model(data, ALL), sum(model.gate(z).sigmoid() * z for z in hops))


@pytest.mark.parametrize("name", ["resgcn", "densegcn"])
def test_deep_gcns_add_or_append_each_block(case, name):
    data, h, _ = case
    model = build(name, data)
    for i, layer in enumerate(model.layers):
        new = layer.norm(dense_s(data) @ h @ layer.conv.lin.weight + layer.conv.bias).relu()
        h = new if i == 0 else h + new if name == "resgcn" else torch.cat([h, new], dim=1)
    assert_close(model(data, ALL), model.output(h))


def test_combsage_takes_the_maximum_over_communities_and_lone_neighbours(case):
    data, x, _ = case
    layer, graph = build("combsage", data).layers[0], nx.Graph(data.adjacency)
    *of_neighbours, own_community, own_isolated = layer.project.weight.split(D, dim=1)
    expected, kinds = [], set()
    for v in graph:
        parts = [list(part) for part in nx.connected_components(graph.subgraph(graph[v]))]
        groups = [(0, part) for part in parts if len(part) > 1]
        lone = [part[0] for part in parts if len(part) == 1]
        groups += [(1, lone)] if lone or not groups else []
        messages = [
            x[v] @ (own_community, own_isolated)[kind]
            + (x[group].mean(0) @ of_neighbours[kind] if group else 0)
            + layer.bias[kind]
            for kind, group in groups
        ]
        expected.append(torch.stack(messages).amax(0).relu())
        kinds |= {(kind, bool(group)) for kind, group in groups}
    assert len(kinds) == 3
    assert_close(layer(data.x, data), torch.stack(expected))


def test_sat_attends_to_all_nodes_by_their_subtrees(case):
    data, _, _ = case
    layer, h = build("sat", data).layers[0], torch.randn(N, D)
    a, subtrees = torch.from_numpy(data.adjacency.toarray()).float(), [h]
    for conv in layer.convs:
        subtrees.append((conv.lin_rel(a @ subtrees[-1]) + conv.lin_root(subtrees[-1])).relu())
    p = layer.structure(torch.cat(subtrees, dim=1))
    attention = (layer.query(p) @ layer.key(p).T / D**0.5).softmax(1)
    u = layer.first_norm(
        h + layer.project(attention @ layer.value(h)) / (1 + a.sum(1))[:, None] ** 0.5
    )
    expected = layer.second_norm(u + layer.contract(layer.expand(u).relu()))
    assert_close(layer(data, h, ALL[::3]), expected[::3], atol=1e-3, rtol=1e-3)


def test_tangnn_samples_neighbours_and_summarises_the_top_twenty(case):
    data, _, _ = case
    mean = sampled_mean(data, 5, generator()).times(torch.eye(N)).numpy()
    assert data.degree.max() > 5 and list((mean > 0).sum(1)) == list(np.minimum(data.degree, 5))
    np.testing.assert_allclose((mean * data.adjacency.toarray()).sum(1), data.degree > 0, atol=1e-6)

    model, z = build("tangnn", data), torch.randn(N, D, requires_grad=True)
    model.layers[0].summary(z)[0].backward()
    top = torch.cosine_similarity(z, model.layers[0].anchor[None]).topk(20)[1]
    assert set(z.grad.any(1).nonzero().flatten().tolist()) == set(top.tolist())
    assert torch.equal(model(data, ALL), model(data, ALL))


def test_limits_are_refused_before_any_work():
    with pytest.raises(SdgnnError, match="at most 100,000"):
        build("sat", Inputs(np.zeros((100_001, 1)), C, torch.device("cpu")))
    with pytest.raises(SdgnnError, match="up to 256"):
        model_class("gcn_depth300")
