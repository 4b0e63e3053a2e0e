"""What the tests in a real browser share: a dense graph, and the review page's command."""

import random
import signal
import subprocess
from contextlib import contextmanager

from helpers import KBC, add_candidates, load_triples

from kbcomplete import Triple

ROOMS = ["living room", "kitchen", "garage", "garden shed", "bedroom"]
THINGS = [
    *("sofa", "television", "coffee table", "floor lamp", "bookshelf", "carpet", "armchair"),
    *("kettle", "frying pan", "cutting board", "ladder", "paint brush", "lawn mower", "pillow"),
    *("blanket", "mirror", "bucket", "broom", "candle", "vacuum cleaner", "radio", "clock"),
]
EVIDENCE = (
    "A woman in a long blue coat walks slowly past the {} and stops for a while to look at the {}, "
    "and then she turns around to talk to the camera about what she is going to do with them next."
)


def fill_densely(graph, folder):
    """Link most pairs of some concepts by a fact, and add 130 candidates."""
    draw, names = random.Random(0), ROOMS + THINGS
    pairs = [(one, other) for one in names for other in names if one < other]
    load_triples(
        graph, folder, [(one, "RelatedTo", other) for one, other in pairs[::2] + pairs[::3]]
    )
    placed = [Triple(thing, "AtLocation", room) for thing in THINGS for room in ROOMS]
    used = [Triple(one, "UsedFor", other) for one, other in draw.sample(pairs, 20)]
    add_candidates(graph, draw.sample(placed + used, 130), evidence=EVIDENCE)


@contextmanager
def served(*arguments):
    """Run a command with --web, and provide its process, which has the page's `address`."""
    command = [KBC, *map(str, arguments), "--web", "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            process.address = process.stdout.readline().strip()
            yield process
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(30)
            finally:
                process.kill()


def is_within(inner, outer):
    """Whether one bounding box lies inside another."""
    return all(
        outer[start] - 1 <= inner[start] <= outer[start] + outer[size] - inner[size] + 1
        for start, size in (("x", "width"), ("y", "height"))
    )
