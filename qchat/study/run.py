"""The whole study, from a data set to its findings."""

from functools import partial

from sklearn import config_context

from qchat.scoring.forms import FIXED_FORMS, Form
from qchat.study import clinic_sections, comparison, svm_sections
from qchat.study.candidates import candidate
from qchat.study.data import FEWEST_PER_GROUP, CannotStudy, StudyData, forms_in
from qchat.study.label_check import cut_off_labels
from qchat.study.learners import LEARNERS, Fitted, Learner, train
from qchat.study.selection import item_selection
from qchat.study.trials import Trial, cross_validate, step_up
from screening.statistics.findings import Candidate, Findings, OnProgress, Options, Section, Table

_FITS_PER_TRIAL = 6  # five folds, then all the children


class _Stage:
    """A stretch of the progress bar, crossed in a known number of steps."""

    def __init__(self, on_progress: OnProgress, start: float, end: float, steps: int) -> None:
        self.on_progress, self.done, self.stride = on_progress, start, (end - start) / (steps or 1)

    def begin(self, step: str) -> None:
        self.on_progress(self.done, step)
        self.done += self.stride


# The data and settings are checked once, where scikit-learn would do so for each of 10,000 trees.
@config_context(assume_finite=True, skip_parameter_validation=True)
def run_study(data: StudyData, options: Options, on_progress: OnProgress) -> Findings:
    """Raises CannotStudy for too little data, or for labels that are a cut-off on a score."""
    forms = forms_in(data)
    if not forms:
        raise CannotStudy(
            f"Too few children. A study needs at least {FEWEST_PER_GROUP} autistic children and "
            f"{FEWEST_PER_GROUP} others who answered enough of the same form."
        )
    if reason := cut_off_labels(data):
        raise CannotStudy(reason)

    stage = _Stage(on_progress, 0, 0.7, len(forms) * len(LEARNERS) * _FITS_PER_TRIAL)
    trials = [
        cross_validate(learner, form, data, partial(_train, stage, learner, form, options))
        for form in forms
        for learner in LEARNERS
    ]
    step_ups = {
        learner.name: stepped
        for learner in LEARNERS
        if (stepped := step_up(data, {t.form: t for t in trials if t.learner is learner}))
    }
    stage = _Stage(on_progress, 0.7, 0.75, len(trials))
    candidates = []
    for trial in trials:
        stage.begin(f"Checking {trial.name}")
        candidates.append(candidate(trial, step_ups.get(trial.learner.name)))

    headlines = comparison.headlines(trials)
    sections = [
        _children(data, trials, options),
        clinic_sections.in_the_clinic(candidates, step_ups, options),
        comparison.classifiers(trials, headlines),
        comparison.differences(trials),
        svm_sections.tuning(trials),
        *_closer_looks(trials, _leaders(trials, candidates), options, on_progress),
    ]
    results = [
        {"model": key, "form": form.key, "n": measured.n}
        | {name: getattr(measured, name) for name in comparison.FIGURES}
        for key, _, form, measured in headlines
    ]
    on_progress(1, "Finished")
    return Findings(results, sections, candidates)


def _train(
    stage: _Stage, learner: Learner, form: Form, options: Options, data: StudyData
) -> Fitted:
    stage.begin(f"Training {learner.name}, {form.key} items")
    return train(learner, data, form, options)


def _leaders(trials: list[Trial], candidates: list[Candidate]) -> list[Trial]:
    merit = {c.name: (not c.refusals, c.performance.auc or 0) for c in candidates}
    return [
        max(group, key=lambda t: merit[t.name]) for group in comparison.by_form(trials).values()
    ]


def _closer_looks(
    trials: list[Trial], leaders: list[Trial], options: Options, on_progress: OnProgress
) -> list[Section]:
    longest = trials[0]
    travellers = [trial for trial in trials if trial.form == longest.form] + leaders[1:]
    n_sites = sum(len(clinic_sections.sites_to_hold_out(trial)) for trial in travellers)
    stage = _Stage(on_progress, 0.75, 0.99, len(longest.data.folds()) + len(leaders) + n_sites)
    sections = [
        item_selection(longest.form, longest.data, options, partial(stage.begin, "Ranking items")),
        svm_sections.learning_curves(trials, partial(stage.begin, "Drawing learning curves")),
        clinic_sections.subgroups(leaders),
        clinic_sections.held_out_sites(
            travellers, options, partial(stage.begin, "Holding out each site")
        ),
    ]
    return [section for section in sections if section]


def _children(data: StudyData, trials: list[Trial], options: Options) -> Section:
    studied = {trial.form: trial.data for trial in trials}
    sentences = [f"The data set holds {data.describe()}."]
    if data.simulated:
        sentences.append("They are invented, so no figure here is evidence about real children.")
    if absent := [form.name for form in FIXED_FORMS.values() if form not in studied]:
        sentences.append(f"It has too few answers to study: {', '.join(absent)}.")
    if data.sites is None or len(set(data.sites) - {None}) < 2:
        sentences.append("It names no second site, so nothing shows how a model fares elsewhere.")
    if options.quick:
        sentences.append("This was a quick study, with smaller searches and forests.")
    table = Table(
        "Children studied on each form",
        ["Form", "Autistic", "Not autistic", "Questionnaires left out"],
        [[form.name, *rows.group_sizes(), len(data) - len(rows)] for form, rows in studied.items()],
        "A questionnaire is left out of a form if over 25% of that form’s items are missing.",
    )
    return Section("The children", " ".join(sentences), tables=[table])
