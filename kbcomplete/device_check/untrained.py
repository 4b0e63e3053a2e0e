"""Writes small, untrained transformers of the kinds that kbc downloads.

They use the same operators as the real ones, so a device can be checked without a network.
"""

from pathlib import Path

from kbcomplete.model.device import CPU, seeded
from kbcomplete.util.hub import loading

#: The model types of the default encoders, of the default judges and of the default reader.
ENCODERS, JUDGES, READER = ("bert", "mpnet"), ("llama", "smollm3"), "roberta"
SENTENCES = [
    "a woman cuts an onion on a board",
    "a woman cuts bread with a knife",
    "then she puts the onion in a pan",
    "the pan is on the stove",
]
_SIZES = {"hidden_size": 128, "intermediate_size": 256, "num_hidden_layers": 4}
#: With the usual small weights, the layers would hardly change their input, right or wrong.
_WEIGHT_SCALE = 0.05


def write_untrained_models(folder: Path) -> None:
    """Write a model of each type into a subfolder with the type's name."""
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import AutoConfig, AutoModel, AutoModelForCausalLM

    words = ["<s>", "<pad>", "</s>", "<unk>", *sorted(set(" ".join(SENTENCES).split()))]
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("</s>", 2), ("<s>", 0))
    for kind in (*ENCODERS, *JUDGES, READER):
        with loading(f"an untrained {kind}"), seeded(0, CPU):
            config = AutoConfig.for_model(
                kind,
                vocab_size=len(words),
                num_attention_heads=4,
                initializer_range=_WEIGHT_SCALE,
                bos_token_id=0,
                pad_token_id=1,
                eos_token_id=2,
                **_SIZES,
            )
            maker = AutoModelForCausalLM if kind in JUDGES else AutoModel
            maker.from_config(config).save_pretrained(folder / kind)
        tokenizer.save(str(folder / kind / "tokenizer.json"))
