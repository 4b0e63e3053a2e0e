"""Questions about stories whose answers are plain."""

import random

from kbcomplete import Question

USES = {
    "pen": "writing",
    "bed": "sleeping",
    "oven": "baking",
    "knife": "cutting",
    "soap": "washing",
    "car": "driving",
}
TEA = Question("It rained. I made tea. Then I slept.", "What was made?", ["soup", "tea", "=rice"])


def questions(count, asking=lambda thing: thing):
    draw = random.Random(0)
    made = []
    for number in range(count):
        things, correct = draw.sample(list(USES), 2), draw.randrange(2)
        story = f"It was day {number}. I bought the {things[correct]}. Then I left."
        made.append(Question(story, "What was bought?", list(map(asking, things)), correct))
    return made
