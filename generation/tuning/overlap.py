"""Which test sources a fine-tuned model has already seen."""

from collections.abc import Iterable

from eliteplm.tuning import fingerprint
from generation.models import Dataset, Tuning


def sources_of(dataset: Dataset, limit: int | None = None) -> set[bytes]:
    examples = dataset.examples.filter(position__lt=limit or dataset.size)
    return set(map(fingerprint, examples.values_list("source", flat=True).iterator()))


def overlap_warnings(tuning: Tuning, tests: Iterable[Dataset], *, launching: bool = False) -> list[str]:
    """A model has also seen what the fine-tuned models beneath it saw.

    When `launching`, nobody needs telling that the validation set is used for validation.
    """
    seen = _seen_sources(_lineage(tuning))
    found = []
    for dataset in tests:
        texts = dataset.examples.values_list("source", flat=True).iterator()
        sources = [fingerprint(text) for text in texts]
        for part, known in seen.items():
            if launching and part == "validation" and dataset == tuning.validation:
                continue
            shared = sum(each in known for each in sources)
            if shared:
                found.append(
                    f"{shared:,} of the {dataset.size:,} sources of {dataset.name!r} are in the {part} data of "
                    f"{tuning.name!r}, so its scores there are too good."
                )
    return found


def _lineage(tuning: Tuning) -> list[Tuning]:
    """The model, and the fine-tuned models beneath it."""
    lineage = [tuning]
    while True:
        base = Tuning.objects.filter(name=lineage[-1].base).first()
        if base is None or base in lineage:
            return lineage
        lineage.append(base)


def _seen_sources(tunings: Iterable[Tuning]) -> dict[str, set[bytes]]:
    training: set[bytes] = set()
    validation: set[bytes] = set()
    for tuning in tunings:
        training |= sources_of(tuning.dataset, tuning.recipe["limit"])
        if tuning.validation:
            validation |= sources_of(tuning.validation)
    return {"training": training, "validation": validation}
