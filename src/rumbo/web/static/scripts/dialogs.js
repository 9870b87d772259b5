// Questions and toasts.
import { button, closeButton, element, say } from "./elements.js";

const TOAST_SECONDS = 10;
const toasts = document.querySelector(".toasts");

/** Resolves to the `value` of the chosen one of `choices` ({label, value, look}), or to null. */
export function ask({ title, body = [], choices, cancel = say("Cancel", "Cancelar"), look = "" }) {
  const dialog = element("dialog", { class: `question ${look}`, "aria-label": title });
  let answer = null;
  const buttons = [{ label: cancel, value: null }, ...choices].map(({ label, value, look = "" }) =>
    button(label, look, () => {
      answer = value;
      dialog.close();
    }),
  );
  (buttons.find((each) => each.matches(".primary")) ?? buttons[0]).autofocus = true;
  const parts = body.map((part) => (typeof part === "string" ? element("p", {}, part) : part));
  dialog.append(
    element("h2", {}, title),
    element("div", { class: "stack", tabindex: 0, role: "group", "aria-label": say("Details", "Detalles") }, ...parts),
    element("footer", {}, ...buttons),
  );
  document.body.appendChild(dialog).showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(answer);
    });
  });
}

/** Only what is inside an open sheet can be clicked, so toasts follow it. */
export function placeToasts() {
  const place = document.querySelector(".sheet[open]") ?? document.querySelector(".frame");
  if (toasts.parentElement !== place) place.append(toasts);
}

/** `action` is {label, run}. A toast with `notes` or a failure stays until it is closed or replaced. Returns it. */
export function toast(text, { notes = [], action, failed = false } = {}) {
  const words = element("div", {}, text, ...notes.map((note) => element("small", {}, note)));
  const made = element("div", { class: failed ? "toast failed" : "toast" }, words);
  if (action) {
    made.append(
      button(action.label, "quiet", () => {
        made.remove();
        action.run();
      }),
    );
  }
  made.append(closeButton(() => made.remove()));
  placeToasts();
  toasts.replaceChildren(made);
  if (!failed && !notes.length) {
    setTimeout(() => made.matches(":hover, :focus-within") || made.remove(), TOAST_SECONDS * 1000);
  }
  return made;
}

export const complain = (error) => toast(error.message, { failed: true });
