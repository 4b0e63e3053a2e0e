"""Keeps what a language model has said, so that no question is put to it twice."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from kbcomplete.errors import ModelError
from kbcomplete.util.sequences import batches

#: Given the questions that the cache lacks, it yields their answers a few at a time.
Answerer = Callable[[list[str]], Iterator[Mapping[str, Any]]]


def cached_answers(file: Path, questions: Iterable[str], answer: Answerer) -> dict[str, Any]:
    """Return the answer to each question, as JSON can hold it, from the cache or from `answer`.

    Answers are stored as they arrive, so an interrupted command resumes where it stopped.
    """
    distinct, answers = list(dict.fromkeys(questions)), dict[str, Any]()
    try:
        with closing(sqlite3.connect(file, timeout=120)) as cache:
            cache.execute(
                "CREATE TABLE IF NOT EXISTS answer (question TEXT PRIMARY KEY, json TEXT)"
            )
            for batch in batches(distinct, 900):
                marks = ",".join("?" * len(batch))
                found = cache.execute(f"SELECT * FROM answer WHERE question IN ({marks})", batch)
                answers |= {question: json.loads(text) for question, text in found}
            missing = [question for question in distinct if question not in answers]
            for new in answer(missing) if missing else ():
                rows = [(question, json.dumps(value)) for question, value in new.items()]
                with cache:
                    cache.executemany("INSERT OR IGNORE INTO answer VALUES (?, ?)", rows)
                answers |= new
    except sqlite3.DatabaseError as error:
        remedy = "Free some disk space" if "full" in str(error) else "Delete it"
        raise ModelError(f"The cache {file} is unusable ({error}). {remedy}.") from error
    return answers
