// What is typed on a run's page and not yet taken: it outlasts a refresh, a reload and a visit to another page.
//
//   data-draft="3"     the version of the plan or result that the field is about; a new version clears the field
//   data-until-sent    it is kept for newer versions too, unless it was sent
//
// So what was sent and refused comes back, since the version is still the same.
import { on } from "./elements.js";

// The token differs with each sign-in, so the next account in this tab finds nothing.
const key = (field) => ["draft", document.querySelector("[data-csrf]").dataset.csrf, location.pathname, field.name].join(" ");

function save(field, sent) {
  if (field.value === field.defaultValue) sessionStorage.removeItem(key(field));
  else sessionStorage.setItem(key(field), JSON.stringify({ value: field.value, version: field.dataset.draft, sent }));
}

export function markSent(scope) {
  for (const field of scope.querySelectorAll("[data-draft]")) save(field, true);
}

function restore() {
  for (const field of document.querySelectorAll("[data-draft]")) {
    const draft = JSON.parse(sessionStorage.getItem(key(field)));
    const stands = draft && (draft.version === field.dataset.draft || ("untilSent" in field.dataset && !draft.sent));
    if (!stands) continue;
    field.value = draft.value;
    field.closest("details.fold")?.setAttribute("open", "");
    field.dispatchEvent(new Event("restored", { bubbles: true }));
  }
}

on("input", "[data-draft]", (field) => save(field, false));
on("submit", "form[data-command]", markSent);
on("shown", "main", restore);
// After the page's other modules, which listen for "restored".
addEventListener("DOMContentLoaded", restore);
