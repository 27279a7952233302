// A tap on an answer presses Continue. Keys and screen readers only choose the answer.
// `data-tap` names the one answer that moves on, if not all do. parent.css stops a double tap.

const form = document.querySelector("form[data-tap]");
const wanted = document.getElementById("tap-moves-on");
const SHOWN_MS = 300; // long enough to see which answer was chosen
const OFF = "tap-stays";
let hasMouse = false;
let isByHand = false;
let leaving;

// A screen reader's press has no size and no force. Nor has Safari's mouse, but that moves.
form.addEventListener("pointermove", ({ pointerType }) => (hasMouse ||= pointerType === "mouse"));
form.addEventListener("pointerdown", ({ pressure, width }) => {
  isByHand = pressure > 0 || width > 1 || hasMouse;
  clearTimeout(leaving);
});
document.addEventListener("keydown", () => {
  isByHand = false;
  clearTimeout(leaving);
});
form.addEventListener("submit", () => clearTimeout(leaving));

// Not "change", so that a parent who has gone back can tap the same answer again.
form.addEventListener("click", ({ target }) => {
  if (target.type !== "radio") return;
  if (isByHand && wanted.checked && ["", target.value].includes(form.dataset.tap)) {
    // By then, the reply to an earlier tap may have brought the next question.
    const moveOn = () => target.isConnected && form.requestSubmit(form.querySelector("button"));
    leaving = setTimeout(moveOn, SHOWN_MS);
  }
  isByHand = false;
});

const showNote = () => document.body.classList.toggle(OFF, !wanted.checked);

wanted.addEventListener("change", () => {
  showNote();
  document.cookie = `${OFF}=1; path=/p/; samesite=lax${wanted.checked ? "; max-age=0" : ""}`;
});
wanted.checked = !document.cookie.includes(`${OFF}=1`);
showNote();
