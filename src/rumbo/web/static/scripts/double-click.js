// One gesture acts once. The first click of a double click may put another control under the pointer, such as the next
// task's circle, Redo in the place of Undo, or a question's button. The second must not reach it.

const DOUBLE_CLICK_MS = 500;
const ACTS = "button[data-command], form button:not([type=button]), [data-undo], [data-level], .toast button, .question button";
const paused = new Set();
let point;
let timer;

// Disabled, and not just deaf, so that assistive tools know to wait.
function pauseUnderPointer() {
  const control = document.elementFromPoint(...point)?.closest("button, a");
  if (!control || control.ariaDisabled) return;
  control.ariaDisabled = "true";
  paused.add(control);
}

const redrawing = new MutationObserver(pauseUnderPointer);

function resume() {
  clearTimeout(timer);
  redrawing.disconnect();
  for (const control of paused) control.ariaDisabled = null;
  paused.clear();
}

function onClick(event) {
  if (!event.detail) return; // From the keyboard.
  const acts = event.target.closest(ACTS);
  if (paused.has(event.target.closest("button, a")) || (acts && event.detail > 1)) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else if (acts) {
    resume();
    point = [event.clientX, event.clientY];
    pauseUnderPointer();
    redrawing.observe(document.body, { childList: true, subtree: true });
    timer = setTimeout(resume, DOUBLE_CLICK_MS);
  }
}

addEventListener("click", onClick, true);
// A key that is held down is one gesture too.
addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.target.closest(ACTS) && event.preventDefault(), true);
