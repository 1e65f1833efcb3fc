"""Has a language model label reviews, and keeps each answer on disk as it comes."""

import hashlib
import json
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from zhenping_training.labelling.answers import SCHEMA, Answer, Question, checked
from zhenping_training.labelling.chat import Chat, ChatError, Refused

_TRIES = 2
# So many in a row mean a wrong model or address, and the rest would cost money for nothing.
_MOST_FAILURES_IN_A_ROW = 20


class Labeller:
    """An answer belongs to its model, guide and review: a change of any of them asks anew."""

    def __init__(self, chat: Chat, guide: str, journal: Path) -> None:
        self._chat, self._guide, self._journal = chat, guide, journal
        self._lock = threading.Lock()
        self._answers: dict[str, Answer] = {}
        # Why reviews have no label, and how many for each reason.
        self.failures: Counter[str] = Counter()
        self._failures_in_a_row = 0
        for line in journal.read_bytes().splitlines() if journal.exists() else ():
            # A run that was killed may have left half a line.
            with suppress(ValueError):
                kept = json.loads(line)
                self._answers[kept["key"]] = Answer(kept["level"], kept["topics"], kept["quote"])

    def answer(self, question: Question) -> Answer | None:
        return self._answers.get(self._key(question))

    def unanswered(self, questions: Iterable[Question]) -> list[Question]:
        return [question for question in dict.fromkeys(questions) if not self.answer(question)]

    def characters(self, questions: Sequence[Question]) -> int:
        messages = (message for each in questions for message in each.messages(self._guide))
        return sum(len(message["content"]) for message in messages)

    def ask(self, questions: Sequence[Question], jobs: int, done: Callable[[], object]) -> None:
        """Raises ChatError. Whatever ends it, answers that are on their way are still kept."""
        errors: list[ChatError] = []

        def attempt(question: Question) -> None:
            try:
                self._label(question)
            except ChatError as error:
                errors.append(error)
                self._chat.close()

        with ThreadPoolExecutor(jobs) as pool:
            try:
                for future in as_completed([pool.submit(attempt, each) for each in questions]):
                    future.result()
                    if errors:
                        raise errors[0]
                    done()
            finally:
                self._chat.close()
                pool.shutdown(cancel_futures=True)

    def _label(self, question: Question) -> None:
        reason = "an answer that was no label"
        for _ in range(_TRIES):
            try:
                content = self._chat.complete(question.messages(self._guide), SCHEMA)
                return self._keep(question, checked(content, question))
            except Refused as error:
                reason = f"refused, {error}"
                break
            except ValueError:
                continue
        return self._fail(reason)

    def _keep(self, question: Question, answer: Answer) -> None:
        key = self._key(question)
        with self._lock, self._journal.open("a", encoding="utf-8") as file:
            file.write("\n" + json.dumps({"key": key, **asdict(answer)}))
            self._answers[key], self._failures_in_a_row = answer, 0

    def _fail(self, reason: str) -> None:
        with self._lock:
            self.failures[reason] += 1
            self._failures_in_a_row += 1
            if self._failures_in_a_row >= _MOST_FAILURES_IN_A_ROW:
                raise ChatError(
                    f"{_MOST_FAILURES_IN_A_ROW} reviews in a row got no label ({reason}). "
                    "Check --llm-model, and that the model can read the whole guide."
                )

    def _key(self, question: Question) -> str:
        asked = json.dumps([self._chat.model, question.messages(self._guide)])
        return hashlib.sha256(asked.encode()).hexdigest()[:32]
