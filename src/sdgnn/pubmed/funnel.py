"""How many records each step of the study dropped, and why."""

import logging
from typing import Any

Step = dict[str, Any]


def add_step(funnel: list[Step], step: str, dropped: int, reason: str) -> None:
    kept = funnel[-1]["kept"] - int(dropped)
    funnel.append({"step": step, "dropped": int(dropped), "kept": kept, "reason": reason})
    logging.getLogger("sdgnn").info("%s: dropped %d, kept %d (%s)", step, dropped, kept, reason)


def start_funnel(records: int, undelivered: int | None) -> list[Step]:
    """The first steps. `undelivered` counts the ids that E-utilities listed but did not send."""
    kept = int(records) + (undelivered or 0)
    reason = (
        "records in the files" if undelivered is None else "ids that were searched for or listed"
    )
    funnel = [{"step": "start", "dropped": 0, "kept": kept, "reason": reason}]
    if undelivered is not None:
        add_step(funnel, "delivered", undelivered, "E-utilities sent no record for the id")
    return funnel
