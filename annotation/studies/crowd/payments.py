"""Each annotator's work, as a file to pay them from."""

from django.db.models import Count, F, Q, Sum, Value
from django.db.models.functions import Least

from annotation.blind.enrolment import exit_for
from annotation.blind.models import Response
from annotation.studies.models import Study
from eliteplm import spreadsheet
from workbench.log import record_export


def export_payments(study: Study) -> str:
    """CSV of each annotator's items and time. Time on one item counts up to the length of a hold."""
    campaign = study.campaign
    is_practice = Q(assignments__response__status=Response.Status.PRACTICE)
    timed = Q(assignments__response__seconds__isnull=False)
    people = campaign.participants.filter(erased=False).annotate(
        items=Count("assignments__response", filter=~is_practice),
        practice=Count("assignments__response", filter=is_practice),
        skips=Count("assignments", filter=Q(assignments__skipped=True)),
        seconds=Sum(Least(F("assignments__response__seconds"), Value(60.0 * campaign.hold_minutes)), filter=timed),
    )
    headers = "annotator pseudonym study_id session_id items practice skipped minutes outcome code excluded"
    rows: list[list[spreadsheet.Value]] = [[*headers.split(), "consented_at", "last_seen_at"]]
    for each in people.order_by("number"):
        rows.append(
            [
                each.name,
                study.pseudonym(each.number),
                *(each.platform.get(key) for key in ("STUDY_ID", "SESSION_ID")),
                each.items,
                each.practice,
                each.skips,
                round((each.seconds or 0) / 60, 2),
                each.outcome,
                exit_for(campaign, each.outcome).code,
                "yes" if each.excluded else "no",
                *(at.isoformat(timespec="seconds") if at else None for at in (each.consented_at, each.seen_at)),
            ]
        )
    record_export(f"the payments of the study “{study}”")
    return spreadsheet.write_csv(rows)
