"""Import what kbc uses of PyTorch Geometric, without the warning that its import gives."""

import warnings

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "`torch.jit.script` is deprecated", FutureWarning)
    from torch_geometric.data import Data
    from torch_geometric.sampler import (
        BaseSampler,
        EdgeSamplerInput,
        NodeSamplerInput,
        SamplerOutput,
    )
    from torch_geometric.utils import scatter

__all__ = [
    "BaseSampler",
    "Data",
    "EdgeSamplerInput",
    "NodeSamplerInput",
    "SamplerOutput",
    "scatter",
]
