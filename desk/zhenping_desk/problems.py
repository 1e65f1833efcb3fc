"""A request that the desk cannot serve."""

from typing import Annotated

from pydantic import BaseModel, Field


class Problem(Exception):
    """`code` is stable for programs, and names the message in pages/words that `values` fill."""

    def __init__(self, status: int, code: str, **values: object) -> None:
        super().__init__(code)
        self.status, self.code, self.values = status, code, values


class Failure(BaseModel):
    """A Problem as the API answers it."""

    code: Annotated[str, Field(description="Stable, for programs.")]
    detail: Annotated[str, Field(description="The cause, in words.")]
