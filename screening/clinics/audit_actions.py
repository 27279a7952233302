"""The audit actions that code reads back, as for a child's timeline, removals and merges.

Any other action is only ever shown to people, so it is a plain string where it is written.
"""

from enum import StrEnum


class Audited(StrEnum):
    """The values are stored, and so never change."""

    CHILD_ADDED = "child.added"
    CHILD_CHANGED = "child.changed"  # with the `fields` that changed
    CHILD_DEATH_NOTED = "child.death_noted"
    CHILD_EXPORTED = "child.exported"
    CHILD_ERASED = "child.erased"
    CHILD_MERGED = "child.merged"  # under the kept record, with all of its `former_ids`
    CHILD_MERGED_AWAY = "child.merged_away"  # under the other record, with the one it went `into`
    SCREENING_INVITED_AGAIN = "screening.invited_again"
    SCREENING_STARTED = "screening.started"
    SCREENING_ABANDONED = "screening.abandoned"
    SCREENING_CANCELLED = "screening.cancelled"
    PAPER_CORRECTED = "paper.corrected"
    PAPER_MARKED_IN_ERROR = "paper.marked_in_error"
    PAPER_MARK_UNDONE = "paper.mark_undone"
    MAIL_OPTED_OUT = "mail.opted_out"
    MAIL_OPTED_IN = "mail.opted_in"
    TEXT_STOPPED = "text.stopped"
    TEXT_STARTED = "text.started"
    CASE_OPENED = "case.opened"
    CASE_REOPENED = "case.reopened"  # with `why`
    CASE_ASSIGNED = "case.assigned"
    CASE_ESCALATED = "case.escalated"
    CASE_DECIDED = "case.decided"
    CASE_SETTLED_WITH_REPEAT = "case.settled_with_repeat"
    CASE_CLOSED = "case.closed"
    CASE_TO_TELL_AGAIN = "case.to_tell_again"
    LETTER_RELEASED = "letter.released"
    LETTER_TAKEN_BACK = "letter.taken_back"
    CLINIC_SETTINGS_SAVED = "clinic.settings_saved"
    CLINIC_SECOND_LOOKS_CHOSEN = "clinic.automatic_second_looks_chosen"


# After these, a child's id names no record.
REMOVALS = (Audited.CHILD_ERASED, Audited.CHILD_MERGED_AWAY)
