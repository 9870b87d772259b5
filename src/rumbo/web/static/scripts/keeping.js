// Around a refresh of the page: what must outlast it, and what must be done again after it.
import { forPage } from "./api.js";
import { on } from "./elements.js";

let kept;

/** Puts this element back in the place of its twin, by `data-keep`, whenever the page is read again. */
export function keep(element) {
  kept = element;
}

function reword(scope) {
  for (const each of scope.querySelectorAll("[data-advice]")) each.textContent = forPage(each.textContent);
}

on("shown", "main, .sheet-content, .turns", (holder) => {
  const twin = holder.querySelector("[data-keep]");
  if (kept && twin !== kept && twin?.dataset.keep === kept.dataset.keep) twin.replaceWith(kept);
  reword(holder);
});
reword(document);
