// Saves an answer the moment it is tapped, and keeps the page if the connection drops. The reply
// holds the next question, so that moving on takes no second request.
// Without this script the form posts as usual.

const form = document.getElementById("question");
const offline = document.getElementById("offline");
const continueButton = form.querySelector("[data-saving]");
const skipButton = form.elements.skip;
const continueLabel = continueButton.textContent;
const TIMEOUT_MS = 20_000;
const SLOW_MS = 600;
const REFUSED = {}; // The server has a page to show.

/** Resolves to where to go `next` and perhaps its `question`, to REFUSED, or to null. */
async function post(address, body) {
  try {
    const response = await fetch(address, {
      method: "POST",
      body,
      headers: { Accept: "application/json" },
      keepalive: true,
      redirect: "manual",
      signal: AbortSignal.timeout?.(TIMEOUT_MS),
    });
    offline.hidden = response.status < 500;
    if (response.ok) return await response.json();
    return offline.hidden ? REFUSED : null;
  } catch {
    offline.hidden = false;
    return null;
  }
}

// Saves go one at a time, so that an earlier tap cannot land after a later one. What has just
// been saved is not sent again, so Continue costs a slow connection no second wait.
let last = { sent: "", outcome: Promise.resolve() };

function save(body) {
  const address = form.action;
  const sent = `${address} ${body}`;
  const isRepeat = sent === last.sent;
  const outcome = last.outcome.then((reply) => (isRepeat && reply) || post(address, body));
  last = { sent, outcome };
  return outcome;
}

const count = () => document.getElementById("count").textContent.trim();
const titleEnd = document.title.split(count()).at(-1);

function show({ next, question }) {
  document.getElementById("asked").outerHTML = question;
  form.action = next;
  history.pushState(null, "", next);
  document.title = count() + titleEnd;
  const heading = form.querySelector("h1");
  heading.tabIndex = -1;
  heading.setAttribute("aria-describedby", "count");
  heading.focus({ preventScroll: true });
  scrollTo(0, 0);
}

// Back and Forward fetch their question afresh, with the answer that is stored for it. Until it
// comes, the form still goes to the question that is on show.
const here = () => location.pathname + location.search;
form.action = here();
window.addEventListener("popstate", () => {
  if (here() !== form.getAttribute("action")) location.replace(here());
});

const fields = () => new URLSearchParams(new FormData(form));

form.addEventListener("change", () => save(fields()));
window.addEventListener("online", () => fields().has("option") && save(fields()));

let plainPost = false;

form.addEventListener("submit", async (event) => {
  const { submitter } = event;
  if (plainPost || !submitter || submitter.name.endsWith("language")) return;
  event.preventDefault();
  const body = fields();
  if (submitter === skipButton) body.set(skipButton.name, "");
  const sayWhy = () => (continueButton.textContent = continueButton.dataset.saving);
  const slow = setTimeout(sayWhy, SLOW_MS);
  const outcome = save(body);
  const reply = await outcome;
  clearTimeout(slow);
  continueButton.textContent = continueLabel;
  if (outcome !== last.outcome) return; // Only the last thing that the parent did may move on.
  if (reply === REFUSED) {
    plainPost = true;
    // A form ignores a submit that is asked for while its own submit event is under way.
    setTimeout(() => form.requestSubmit(submitter));
  } else if (reply?.question) {
    show(reply);
  } else if (reply) {
    location.assign(reply.next);
  } else {
    offline.focus();
  }
});
