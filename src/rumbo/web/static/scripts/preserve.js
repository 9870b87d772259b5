// Preserves an element when the page is refreshed.
import { on } from "./elements.js";

let kept;

/** Puts this element back in the place of its twin, by `data-keep`, whenever the page is read again. */
export function keep(element) {
  kept = element;
}

on("shown", "main", (main) => {
  const twin = main.querySelector("[data-keep]");
  if (kept && twin !== kept && twin?.dataset.keep === kept.dataset.keep) twin.replaceWith(kept);
});
