"""A report as JSON. `docs/commands.md` describes the shape."""

from dataclasses import asdict
from typing import Any

from reporting.notes import notes, warnings
from reporting.report import Report


def report_json(report: Report) -> dict[str, Any]:
    study = report.study
    return {
        "study": study.name,
        "dataset": study.dataset.name if study.dataset else None,
        "interim": report.interim,
        "simulated": study.simulated,
        "systems": {
            system: {key: result.means[system].as_json() for key, result in report.criteria.items()}
            | {
                metric: result.sample[system].as_json() | {"signature": result.signature}
                for metric, result in report.metrics.items()
            }
            for system in report.systems
        },
        "whole_dataset": {
            system: {
                metric: result.whole[system].as_json() | {"signature": result.signature}
                for metric, result in report.metrics.items()
                if system in result.whole
            }
            for system in report.systems
        },
        "counts": {system: asdict(counts) for system, counts in report.counts.items()},
        "agreement": {
            key: {"alpha": result.alpha.as_json(), "level": result.ratings.scale.level}
            for key, result in report.criteria.items()
        },
        "notes": [*warnings(report), *notes(report)],
    }
