"""Fetches the files of pretrained models from the Hugging Face hub, and loads them quietly."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kbcomplete.errors import ModelError
from kbcomplete.util.garbage import collector_paused

_SECONDS_A_DAY = 86_400


@contextmanager
def loading(description: str) -> Iterator[None]:
    """Silence transformers while a model is loaded, and report any failure as a `ModelError`."""
    import torch
    from transformers import logging

    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()  # It would list the weights of every head that we do not use.
    logging.disable_progress_bar()
    try:
        # Loading must not advance the seeded random generator. Otherwise a trained model would
        # depend on whether its vectors were already cached.
        with torch.random.fork_rng(devices=[]), collector_paused():
            yield
    except Exception as error:  # These libraries' errors share no base class.
        raise ModelError(f"Cannot load {description}: {_first_line(error)}") from error
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


def hub_file(model: str, name: str, revision: str | None) -> Path:
    """Return the local path of a model's file, downloading it only if it is not cached."""
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

    with suppress(ValueError):  # an invalid name is reported by the download below
        if isinstance(cached := try_to_load_from_cache(model, name, revision=revision), str):
            return Path(cached)
    # Mirrors of the hub may have this set to decades, which overflows the client's socket timer.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _SECONDS_A_DAY)
    try:
        return Path(hf_hub_download(model, name, revision=revision))
    except Exception as error:  # the hub's errors share no base class
        raise ModelError(
            f"{model} is no file or folder here, and its {name} cannot be fetched from "
            f"huggingface.co: {_why_not_fetched(error)}"
        ) from error


def _first_line(error: BaseException) -> str:
    """Return the line that names the cause. The rest may list every kind of model."""
    return str(error).strip().partition("\n")[0]


def _why_not_fetched(error: BaseException) -> str:
    """Describe why a download failed, and what to do about it.

    The hub's client wraps most HTTP errors in a network error, so the chain of causes is searched.
    """
    from huggingface_hub import errors

    from kbcomplete.util.download import refusal

    answer: BaseException | None = error
    while answer and not isinstance(answer, errors.HfHubHTTPError):
        answer = answer.__cause__
    if not isinstance(answer, errors.HfHubHTTPError):
        check = "name" if isinstance(error, errors.HFValidationError) else "network"
        return f"check the {check}, and try again. ({_first_line(error)})"
    status = answer.response.status_code
    if isinstance(answer, errors.GatedRepoError):
        return "the model is gated. Ask for access on its page, then log in or set HF_TOKEN."
    if status in (401, 403, 404):
        return (
            f"the hub has no such file, or does not show it to you (HTTP status {status}). "
            "Check the name, and HF_TOKEN if the model is private."
        )
    return refusal(status)
