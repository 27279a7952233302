from typing import Any

from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from qchat import choices, demo, meanwhile, presenters, research, responses, translating
from qchat.assessment import assess, gather, recall_values
from qchat.follow_up import replies
from qchat.scoring.forms import FORMS, STEP_UP, TEN, THREE
from screening.children.models import Screening
from screening.clinics.actors import Actor
from screening.instruments import (
    Answered,
    Assessment,
    DemoProfile,
    Instrument,
    Notice,
    Page,
)
from screening.model_versions.services import emptied_lately


class QChat(Instrument):
    key = responses.KEY
    name = "Q-CHAT"
    ages = range(18, 44)
    urls = "qchat.urls"
    introduction = _(
        "Next are some questions about what your child does on most days. There are no right or "
        "wrong answers, and you can skip any question. It takes 10 minutes or less."
    )
    report_template = "clinician/qchat/report.html"
    demo_has_borderline = True
    afterword_template = "parent/qchat/afterword.html"
    admin_pages = (Page("Q-CHAT", "qchat:admin"),)
    paper_page = Page("Type in a paper Q-CHAT", "qchat:paper")

    things_to_do = staticmethod(meanwhile.things_to_do)
    gather = staticmethod(gather)
    assess = staticmethod(assess)
    recall_values = staticmethod(recall_values)
    further_answers = staticmethod(replies.in_words)
    research_columns = staticmethod(research.columns)
    research_values = staticmethod(research.values)
    texts = staticmethod(translating.texts)
    check_texts = staticmethod(translating.check)
    use_texts = staticmethod(translating.use)
    drop_texts = staticmethod(translating.drop)

    def progress(self, screening_id: int) -> str:
        # The length of a step-up form would hint at the answers.
        return "Questions begun" if self.is_begun(screening_id) else "Questions not begun"

    def is_begun(self, screening_id: int) -> bool:
        return bool(responses.sheet(screening_id).answers)

    def answers(self, assessment: Assessment) -> list[Answered]:
        return [
            Answered(f"q{row.item}", row.question or row.label, row.answer)
            for row in presenters.rows(assessment)
        ]

    def report_context(self, screening_id: int, assessment: Assessment) -> dict[str, Any]:
        clinic = Screening.objects.select_related("clinic").get(pk=screening_id).clinic
        qchat = presenters.report_context(assessment, clinic.prevalence)
        given = replies.by_item(screening_id)
        rows = presenters.rows_of(assessment.inputs["answers"], given)
        return {
            "qchat": qchat,
            "followed_up": [(row, given[row.item]) for row in rows],
            "has_parents_words": any(each.words for said in given.values() for each in said),
        }

    def model_scope(self, slot: str) -> str:
        chosen = choices.chosen_form()
        if slot == chosen.key:
            return "The active model scores new screenings, as parents get this form."
        if chosen is STEP_UP and slot in (THREE.key, TEN.key):
            which = "end after" if slot == THREE.key else "go on past"
            return f"The active model scores new step-up screenings that {which} three questions."
        return (
            f"Parents get the {chosen.name}, so the active model scores only a screening that "
            f"comes in on the {FORMS[slot].name}, such as a paper form."
        )

    def notices(self) -> list[Notice]:
        notices = self._wording_notices()
        if emptied_lately().filter(instrument=self.key).exists():
            text = (
                "A Q-CHAT model was emptied, because it held answers that may no longer be kept. "
                "An earlier model has taken its place."
            )
            notices.append(Notice(text, reverse("learning:models")))
        return notices

    def _wording_notices(self) -> list[Notice]:
        if not choices.offered().exists():
            text = "Parents of toddlers cannot answer the Q-CHAT until its wording is installed."
        elif on_trial := choices.languages_on_trial():
            text = (
                f"The Q-CHAT is on trial in {on_trial} with practice wording, which has not been "
                "validated."
            )
        else:
            return []
        return [Notice(text, reverse("qchat:admin"))]

    def prepare_demo(self, clinic_id: int) -> None:
        choices.start_trial(actor=Actor.system(clinic_id))

    def fill_for_demo(self, screening_id: int, profile: DemoProfile) -> None:
        demo.fill(Screening.objects.get(pk=screening_id), profile)
