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
    lineage = [tuning]
    while (base := Tuning.objects.filter(name=lineage[-1].base).first()) and base not in lineage:
        lineage.append(base)
    seen = {
        "training": {source for each in lineage for source in sources_of(each.dataset, each.recipe["limit"])},
        "validation": {source for each in lineage if each.validation for source in sources_of(each.validation)},
    }
    found = []
    for dataset in tests:
        sources = list(map(fingerprint, dataset.examples.values_list("source", flat=True).iterator()))
        for part, known in seen.items():
            obvious = launching and part == "validation" and dataset == tuning.validation
            if not obvious and (shared := sum(each in known for each in sources)):
                found.append(
                    f"{shared:,} of the {dataset.size:,} sources of {dataset.name!r} are in the {part} data of "
                    f"{tuning.name!r}, so its scores there are too good."
                )
    return found
