// Adding, replacing and removing a run's documents, and having it read them again.
import { call } from "./api.js";
import { refresh } from "./content.js";
import { choose, clearFiles, documentsOf, submitting } from "./documents.js";
import { on } from "./elements.js";

const removed = new Set();

function showRemoved() {
  for (const box of document.querySelectorAll("[data-documents] [name=remove]")) box.checked = removed.has(box.value);
}

on("shown", "main", showRemoved);
on("change", "[data-documents] [name=remove]", (box) => (box.checked ? removed.add(box.value) : removed.delete(box.value)));
on("change", "[data-replaces]", (input) => {
  if (!input.files.length) return;
  removed.add(input.dataset.replaces);
  showRemoved();
  choose(input.files);
  input.value = "";
});
on("chosen", "[data-documents]", (form) => form.closest("details").setAttribute("open", ""));
on("submit", "[data-documents]", (form, event) => {
  event.preventDefault();
  submitting(form, async () => {
    await call("runs refresh", { run: form.dataset.documents, add: await documentsOf(form), remove: [...removed] });
    removed.clear();
    clearFiles();
    form.closest("details").open = false;
    await refresh();
  });
});
