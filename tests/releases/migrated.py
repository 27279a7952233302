"""What migrations are meant to do to a released row, by its table. All else must stay as it was.

Each function takes a row as it was stored, and gives the columns that should differ now. GONE is
for a column that has been removed. A column that has been added needs nothing.
"""

from screening.outreach.sending.delivery import RESTORED

GONE = object()
RENAMED = {"outreach.mail": "outreach.message"}


def job(row):
    if row["kind"] in ("jobs.delete_file", "retell.discard_file"):
        return {"kind": "files.discard"}
    return {"queue": "mail"} if row["kind"] == "outreach.send_mail" else {}


def data_set(row):
    """One that has been imported forgets the names of its files."""
    if row["state"] != "ready":
        return {}
    if not row["file_name"].startswith("Tadpole"):
        return {"file_name": ""}
    [problem] = row["account"]["problems"]
    return {
        "file_name": "",
        "examples": [each | {"origin": f"Retell {n}"} for n, each in enumerate(row["examples"], 1)],
        "account": row["account"] | {"problems": [problem.replace("Tadpole torn.cha", "A file")]},
    }


CHANGES = {
    "children.link": lambda row: {"gave_first_answer": GONE, "shown_to_staff": GONE},
    "children.screening": lambda row: {"last_browser": GONE, "registration": GONE, "site": GONE},
    "clinics.clinic": lambda row: {"site": GONE},  # now the name of its first site
    "contenttypes.contenttype": lambda row: {"model": "message"} if row["model"] == "mail" else {},
    "jobs.job": job,
    "learning.dataset": data_set,
}

# A restore also leaves the mail that was waiting for staff to send.
HELD = {"state": "uncertain", "problem": RESTORED, "needs_attention": True}
BY_RESTORE = {"outreach.mail": lambda row: HELD if row["state"] == "queued" else {}}
