// Starting a run: the documents are uploaded, the operation is called, and the browser goes to the run.
import { call } from "./api.js";
import { documentsOf, files, named, refusal, submitting, upload } from "./documents.js";
import { on } from "./elements.js";
import { argumentsOf } from "./fields.js";
import { keep } from "./preserve.js";

const form = document.querySelector("[data-starts]");
let wantsWeb = form?.elements.web?.defaultChecked;

/** With no documents the web is searched anyway, and the tick must say so. A question that was private is never sent unasked. */
function showWeb() {
  const { web } = form.elements;
  if (!web) return;
  const isOnlySource = !files.size && !named(form).length && !("private" in form.dataset);
  Object.assign(web, { disabled: isOnlySource, checked: isOnlySource || wantsWeb });
  form.querySelector("[data-without-documents]").hidden = !isOnlySource;
}

/** A plan's own steps: those typed, or the upload of the file that lists them. */
async function steps(typed) {
  const picker = form.querySelector("[data-steps]");
  const [file] = picker.files;
  if (file && typed) throw refusal("Give the steps in the box or in a file, not in both.", "Pon los pasos en el cuadro o en un archivo, pero no en los dos.");
  if (!file && !typed && "needed" in picker.dataset) throw refusal("Write your steps, or choose a file that lists them.", "Escribe tus pasos o elige un archivo que los enumere.");
  return file ? upload(new Map([[file.name, file]])) : typed;
}

async function start() {
  const kind = form.dataset.starts;
  const { folder, ...values } = argumentsOf(form);
  for (const { name } of form.querySelectorAll("[data-lines]")) values[name] &&= values[name].split("\n").filter((line) => line.trim());
  if (kind === "plan") values.outline = await steps(values.outline);
  else values.docs = await documentsOf(form);
  if (kind === "research" && !values.docs.length && !form.elements.web.checked) {
    throw refusal("Add the documents, or tick “Search the web”.", "Añade los documentos o marca «Buscar en la web».");
  }
  if (!values.web && values.docs?.length) delete values.search; // Naming a provider would turn the web on.
  if (kind === "batch" && !values.docs.length) throw refusal("Add the documents or the table to go through.", "Añade los documentos o la tabla que hay que recorrer.");
  const { run } = await call(kind, values);
  // It never resolves, so that a second click starts nothing while the browser leaves.
  await new Promise(() => location.assign(`/runs/${run}`));
}

on("submit", "[data-starts]", (_, event) => {
  event.preventDefault();
  submitting(form, start);
});
on("keydown", "[data-starts] textarea", (_, event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit());
on("input", "[data-starts]", (_, { target }) => {
  if (target.name === "web") wantsWeb = target.checked;
  showWeb();
});
on("chosen", "[data-starts]", showWeb);

if (form) {
  keep(form);
  addEventListener("pageshow", () => {
    form.ariaBusy = null;
    showWeb();
  });
  showWeb();
}
