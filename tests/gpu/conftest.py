"""CUDA against CPU. `make test-gpu` sets SDGNN_TEST_DEVICE=cuda; with `cpu`, the CPU stands in for
the card, which tests these tests."""

import os

import pytest


@pytest.fixture(scope="session")
def device():
    name = os.environ.get("SDGNN_TEST_DEVICE")
    if not name:
        pytest.skip("needs a GPU: run `make test-gpu`")

    from sdgnn.device import resolve
    from sdgnn.errors import SdgnnError

    try:
        return resolve("cuda" if name == "auto" else name).type
    except SdgnnError as error:
        pytest.exit(f"The GPU tests cannot run. {error}", returncode=1)
