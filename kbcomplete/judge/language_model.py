"""Runs a frozen causal language model on many short texts that follow one prompt."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import torch
from torch import Tensor, nn

from kbcomplete.errors import ModelError
from kbcomplete.judge.model_files import ModelFiles
from kbcomplete.judge.packing import Pack, Tokens, packs
from kbcomplete.model.device import CPU, has_bfloat16, has_room, needing_memory
from kbcomplete.training.store import name_for
from kbcomplete.training.tensor_files import read_tensors, write_tensors
from kbcomplete.util.folders import cache_folder
from kbcomplete.util.hub import loading
from kbcomplete.util.progress import log

#: Attention costs the square of a pack's size, and small packs use the processor poorly.
_TOKENS_A_PACK = {"cpu": 640, "cuda": 4096, "mps": 1024}
_MOST_TOKENS = 64
#: So many weights are widened at once for each token of a pack.
_FLOATS_A_TOKEN = 1 << 14
#: The bytes that a pack needs on a GPU, beside the weights.
_WORKING_MEMORY = 1 << 30
_REMEDY = "choose a smaller --judge"


class _DeepEnough(Exception):
    """Ends a forward pass once the last layer that is wanted has run."""


class _WideningLinear(nn.Linear):
    """A linear layer that keeps 16-bit weights and computes in float32, a few rows at a time.

    A CPU without bfloat16 instructions is five times as fast in float32, but a float32 copy of all
    weights would double the memory.
    """

    def forward(self, input: Tensor) -> Tensor:
        tokens = input.flatten(0, -2)
        # For a few tokens, the time goes into widening, which is quickest within the cache. For
        # many, it goes into the products, which are quickest when they are large.
        step = max(1, _FLOATS_A_TOKEN * min(len(tokens), 64) // self.in_features)
        widened = tokens.new_empty(min(step, self.out_features), self.in_features)
        result = tokens.new_empty(self.out_features, len(tokens))
        for rows, part in zip(self.weight.split(step), result.split(step), strict=True):
            torch.mm(widened[: len(rows)].copy_(rows), tokens.T, out=part)
        result = result.T.contiguous().unflatten(0, input.shape[:-1])
        return result if self.bias is None else result + self.bias


class LanguageModel:
    """A causal language model. On a CPU, only the layers that run are read from disk."""

    def __init__(self, files: ModelFiles, device: torch.device) -> None:
        from tokenizers import Tokenizer
        from transformers import AutoModelForCausalLM

        folder = files.fetch()
        with loading(f"{files.source} as a causal language model"):
            self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            loaded: Any = AutoModelForCausalLM.from_pretrained(
                folder,
                use_safetensors=True,
                trust_remote_code=False,
                use_kernels=False,  # On a GPU, it would fetch code from the hub and run it.
                dtype=torch.bfloat16,
                output_loading_info=True,
            )
            network, report = loaded
            count = network.config.get_text_config().num_hidden_layers
            lists = (one for one in network.modules() if isinstance(one, nn.ModuleList))
            self.layers = next(one for one in lists if len(one) == count)
        # Missing weights are an error, because transformers fills them in at random.
        if lacking := report["missing_keys"]:
            raise ModelError(f"The weights of {files.source} lack {min(lacking)}.")
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        if not has_room(device, network.get_memory_footprint() + _WORKING_MEMORY):
            log.warning("%s does not fit on %s, so it runs on the CPU.", files.source, device)
            device = CPU
        self._device, self._identity = device, files.identity
        self._dtype = torch.bfloat16 if has_bfloat16(device) else torch.float32
        if self._dtype == torch.float32:
            _widen(network)
        with needing_memory(device, _REMEDY):
            self._network: Any = network.eval().requires_grad_(False).to(device)
        self._prompts: dict[tuple[str, int | None], Any] = {}

    def encode(self, texts: Sequence[str]) -> list[Tokens]:
        """Return the tokens of texts that follow a prompt. Of a long one, the end is kept."""
        self.tokenizer.encode_special_tokens = True  # A phrase such as `<|im_end|>` is just text.
        encoded = self.tokenizer.encode_batch(list(texts), add_special_tokens=False)
        return [one.ids[-_MOST_TOKENS:] for one in encoded]

    def states(
        self, prompt: str, texts: Sequence[Tokens], depths: Sequence[int]
    ) -> Iterator[tuple[list[int], Tensor]]:
        """Yield some texts' indices with the hidden states of their last two tokens.

        The states are [texts, depths, 2 * width], and each token's has a mean square of 1. A depth
        is a number of layers, in ascending order. No layer beyond the last depth is run.
        """
        for pack in packs(texts, _TOKENS_A_PACK[self._device.type]):
            nodes = torch.tensor([pack.paths[node][-2:] for node in pack.last_nodes])
            states = self._run(depths, **self._arguments(pack, prompt, depths[-1]))
            chosen = torch.stack([one[0, nodes] for one in states], dim=1)
            yield pack.texts, nn.functional.rms_norm(chosen, chosen.shape[-1:]).flatten(2).cpu()

    def next_tokens(self, prompt: str, texts: Sequence[Tokens]) -> Tensor:
        """Return [texts, vocabulary]: the log probability of the token after each text."""
        (pack,) = packs(texts, sum(map(len, texts)) + 1)
        nodes = torch.tensor(pack.last_nodes)[torch.tensor(pack.texts).argsort()]
        arguments = self._arguments(pack, prompt, None)
        with needing_memory(self._device, _REMEDY):
            logits = self._network(**arguments, logits_to_keep=nodes.to(self._device)).logits
        return torch.log_softmax(logits[0].float(), dim=-1).cpu()

    def _arguments(self, pack: Pack, prompt: str, depth: int | None) -> dict[str, Any]:
        """Return the network's arguments for a pack, whose texts all follow the prompt."""
        cache = copy.deepcopy(self._keys_and_values(prompt, depth))
        start = cache.get_seq_length()
        is_seen = nn.functional.pad(pack.attention, (start, 0), value=True)
        mask = torch.where(is_seen, 0.0, torch.finfo(self._dtype).min).to(self._dtype)
        tensors = {
            "input_ids": torch.tensor([pack.tokens]),
            "position_ids": start + pack.positions[None],
            "attention_mask": mask[None, None],
        }
        return {name: one.to(self._device) for name, one in tensors.items()} | {"cache": cache}

    def _keys_and_values(self, prompt: str, depth: int | None) -> Any:
        """Return the attention cache of a prompt, which is computed once for each depth.

        It is kept in a file, as the prompt takes longer to read than a few triples do.
        """
        from transformers import DynamicCache

        if (prompt, depth) in self._prompts:
            return self._prompts[prompt, depth]
        identity = [self._identity, prompt, depth, self._device.type, str(self._dtype)]
        file, cache = (
            cache_folder("judge") / f"prompt-{name_for(identity)}.safetensors",
            DynamicCache(),
        )
        try:
            stored, count = read_tensors(file)
            for layer in range(count):
                cache.update(*stored[str(layer)].to(self._device), layer)
        except ModelError:
            tokens = torch.tensor([self.tokenizer.encode(prompt).ids], device=self._device)
            self._run([depth or len(self.layers)], input_ids=tokens, cache=cache)
            # A model with other layers than plain attention reads its prompt each time.
            with suppress(AttributeError, TypeError, RuntimeError):
                plain: list[Any] = cache.layers
                layers = [torch.stack([one.keys, one.values]) for one in plain]
                write_tensors(file, {str(n): one for n, one in enumerate(layers)}, len(layers))
        self._prompts[prompt, depth] = cache
        return cache

    def _run(self, depths: Sequence[int], **arguments: Any) -> list[Tensor]:
        """Run the layers up to the last depth, and return [1, tokens, width] for each depth."""
        states: list[Tensor] = []

        def keep(_layer: nn.Module, _inputs: Any, output: Any) -> None:
            states.append((output[0] if isinstance(output, tuple) else output).float())
            if len(states) == len(depths):
                raise _DeepEnough

        hooks = [self.layers[depth - 1].register_forward_hook(keep) for depth in depths]
        try:
            with suppress(_DeepEnough), needing_memory(self._device, _REMEDY):
                self._network(**arguments, use_cache=True)
        finally:
            for hook in hooks:
                hook.remove()
        return states


def _widen(network: nn.Module) -> None:
    """Make a network compute in float32, while its large tables of weights stay in 16 bits."""
    for module in network.modules():
        if type(module) is nn.Linear:
            module.__class__ = _WideningLinear
        elif isinstance(module, nn.Embedding):
            module.register_forward_hook(lambda _module, _inputs, vectors: vectors.float())
        else:
            for weight in module.parameters(recurse=False):
                weight.data = weight.data.float()
