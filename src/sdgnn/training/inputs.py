"""A problem as a model's input."""

from sdgnn.device import resolve
from sdgnn.models.base import Inputs
from sdgnn.storage import read_arrays
from sdgnn.training.problem import Problem


def model_inputs(problem: Problem) -> Inputs:
    data = Inputs(problem.x, problem.width, resolve(problem.device), problem.adjacency)
    if problem.components_file:
        data.component_labels = read_arrays(problem.components_file)["labels"]
    return data
