"""Rows of tokens, in padded batches of like length."""

from collections.abc import Iterator, Sequence

import torch

from eliteplm.engines import hardware


def token_budget() -> int:
    return 1024 if hardware.device() == "cpu" else 8192


def by_length(lengths: Sequence[int]) -> Iterator[list[int]]:
    """The places of the rows of each batch."""
    batch: list[int] = []
    budget = token_budget()
    for place in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[place] > budget:
            yield batch
            batch = []
        batch.append(place)
    if batch:
        yield batch


def padded(rows: Sequence[Sequence[int]], filler: int, device: object) -> torch.Tensor:
    """On the right, where padding changes no model's positions."""
    width = max(map(len, rows))
    return torch.tensor([[*row, *[filler] * (width - len(row))] for row in rows], device=str(device))


def inputs(rows: Sequence[Sequence[int]], pad: int, device: object) -> dict[str, torch.Tensor]:
    return {
        "input_ids": padded(rows, pad, device),
        "attention_mask": padded([[1] * len(row) for row in rows], 0, device),
    }


def refuse_nan(values: torch.Tensor) -> torch.Tensor:
    """The largest of a row of NaN is its first, which would pass for an answer."""
    if values.isnan().any():
        raise FloatingPointError("the model gave NaN instead of probabilities")
    return values
