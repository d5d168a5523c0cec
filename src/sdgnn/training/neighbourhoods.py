"""A problem's neighbourhood components, for the methods that read them."""

from sdgnn.aggregation.components import Components, find_components, load_components
from sdgnn.training.problem import Problem


def components_of(problem: Problem) -> Components:
    if problem.components_file:
        return load_components(problem.components_file, problem.adjacency)
    return find_components(problem.adjacency)
