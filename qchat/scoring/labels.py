"""Which values of a label column mean autistic, and which mean not autistic."""

import re

from screening.tables.table import Table, TableError, name_key
from screening.tables.values import distinct

CONDITION_NAMES = ("asd", "autism", "autistic", "asc", "tea", "autismo")
OUTCOME_NAMES = (
    *("asd diagnosis", "autism diagnosis", "diagnosis", "diagnostico", "dx", "label"),
    *CONDITION_NAMES,
    *("class asd traits", "class asd", "outcome"),
)
LABEL_NAMES = (*OUTCOME_NAMES, "group", "grupo", "class", "status")

AUTISTIC = {*CONDITION_NAMES, "autismspectrumdisorder", "case", "yes", "y", "true", "si"}
NOT_AUTISTIC = re.compile(
    r"td|tdc|nt|hc|ctrl|no?|false|neg(ative)?|unaffected|"
    r"(healthy|normal|typical|neurotypical|sano|tipico)(controls?|development|lydeveloping)?|"
    r"(controls?|controles|comparison)(group)?|(no|non|not|sin)(asd|asc|autism|autistic|tea|case)"
)
# Words for an unsettled diagnosis, codes for a missing one, and the spectrum's old names.
MAY_BE_AUTISTIC = re.compile(
    r"pend|await|wait|unk|unsure|unclear|uncertain|undet|undiag|unassess|unconf|inconcl|indeterm|"
    r"not(yet|known|assess|eval|test|seen|stated|record|avail|sure|diag|conf)|dontknow|nodata|"
    r"suspect|possib|probab|provisional|maybe|query|risk|refer|lost|declin|refus|withdr|progress|"
    r"desconoc|sospech|^(tb[acd]|dk|nk|nd|u|9+|)$|pdd|asperger|autis|asd|spectrum"
)


class UnclearLabels(TableError):
    """The file does not say which values mean not autistic, so the user must."""


def guess_positive(table: Table, column: str) -> str | None:
    """The value that means autistic, if the file says. Group codes such as 1 and 7 do not."""
    values = distinct(table, column)
    named = [v for v in values if name_key(table.label(column, v)) in AUTISTIC]
    if named:
        return named[0]
    if {_key(value) for value in values} == {"0", "1"} and column == table.find(*OUTCOME_NAMES):
        unlabelled = column not in table.value_labels
        return next((value for value in values if _key(value) == "1" and unlabelled), None)
    return None


def label_meanings(
    table: Table, column: str, positive: str, negatives: list[str]
) -> dict[str, bool]:
    """Whether each value means autistic. Any other value, such as "pending", is left out.

    Without stated negatives, they are the values that say so, or else the only other one.
    """
    values = distinct(table, column)

    def matching(*wanted: str) -> list[str]:
        keys = set(map(_key, wanted))
        return [v for v in values if keys & {_key(v), _key(table.label(column, v))}]

    autistic = matching(positive)
    if not autistic:
        raise TableError(
            f"No row has “{positive}” in the column “{column}”. "
            f"It holds: {', '.join(values[:8]) or 'nothing'}."
        )
    others = [v for v in values if v not in autistic]
    spoken = {value: name_key(table.label(column, value)) for value in others}
    if negatives:
        typical = matching(*negatives)
    else:
        typical = [value for value in others if NOT_AUTISTIC.fullmatch(spoken[value])]
        rest = [value for value in others if spoken[value] not in AUTISTIC]
        if rest and not typical:
            typical = matching(rest[0])
            if set(rest) - set(typical) or MAY_BE_AUTISTIC.search(spoken[rest[0]]):
                raise UnclearLabels(
                    f"Say which values of “{column}” mean not autistic. "
                    f"Besides “{positive}”, it holds: {', '.join(others[:8])}."
                )
    return dict.fromkeys(typical, False) | dict.fromkeys(autistic, True)


def _key(value: str) -> str:
    return re.sub(r"(?<=\d)[.,]0+$", "", value.strip().casefold())
