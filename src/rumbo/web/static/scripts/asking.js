// Starting a run: the documents are uploaded, the operation is called, and the browser goes to the run.
import { call, Refusal } from "./api.js";
import { closeButton, element, on, say, whileBusy } from "./elements.js";
import { argumentsOf } from "./fields.js";
import { keep } from "./keeping.js";

const MOST_NAMED = 12;
const form = document.querySelector("[data-starts]");
const files = new Map();
let uploaded;
let wantsWeb = false;

const refusal = (en, es) => new Refusal({ error: { code: "bad_value", message: say(en, es) } });
const named = () => [...argumentsOf(form).docs ?? [], form.elements.folder?.value.trim()].filter(Boolean);

/** With no documents the web is searched anyway, and the tick must say so. */
function showWeb() {
  const { web } = form.elements;
  if (!web) return;
  const isOnlySource = !files.size && !named().length;
  Object.assign(web, { disabled: isOnlySource, checked: isOnlySource || wantsWeb });
  form.querySelector("[data-without-documents]").hidden = !isOnlySource;
}

function chip(label, names) {
  const remove = closeButton(() => {
    for (const name of names) files.delete(name);
    showFiles();
    form.querySelector("[type=file]").focus();
  });
  remove.ariaLabel = `${say("Remove", "Quitar")} ${label}`;
  return element("li", { class: "chip" }, element("span", {}, label), remove);
}

function showFiles() {
  const names = [...files.keys()];
  const rest = names.slice(MOST_NAMED);
  const chips = names.slice(0, MOST_NAMED).map((name) => chip(name, [name]));
  if (rest.length) chips.push(chip(say(`${rest.length} more`, `${rest.length} más`), rest));
  form.querySelector(".files").replaceChildren(...chips);
  uploaded = undefined;
  showWeb();
}

function add(name, file) {
  const isOther = (known) => known && (known.size !== file.size || known.lastModified !== file.lastModified);
  let free = name;
  for (let number = 2; isOther(files.get(free)); number += 1) free = name.replace(/(\.\w+)?$/, ` (${number})$1`);
  files.set(free, file);
}

async function addEntry(entry) {
  if (entry.name.startsWith(".")) return;
  if (entry.isFile) return add(entry.fullPath.slice(1), await new Promise(entry.file.bind(entry)));
  const reader = entry.createReader();
  // A folder is listed a part at a time, until a part is empty.
  for (let part; (part = await new Promise(reader.readEntries.bind(reader))).length; ) await Promise.all(part.map(addEntry));
}

async function upload(chosen) {
  const most = JSON.parse(form.dataset.most);
  const megabytes = Math.floor(most.bytes / 1e6);
  if (chosen.size > most.files || [...chosen.values()].reduce((sum, file) => sum + file.size, 0) > most.bytes) {
    throw refusal(
      `Up to ${most.files} files and ${megabytes} MB can be sent at once. Remove some.`,
      `Se pueden enviar hasta ${most.files} archivos y ${megabytes} MB de una vez. Quita alguno.`,
    );
  }
  const body = new FormData();
  for (const [name, file] of chosen) body.append("files", file, name);
  return (await call("/api/uploads", body)).upload;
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
  if (kind === "plan") {
    values.outline = await steps(values.outline);
  } else {
    if (files.size) uploaded ??= await upload(files);
    values.docs = [uploaded, ...named()].filter(Boolean);
  }
  if (kind === "batch" && !values.docs.length) throw refusal("Add the documents or the table to go through.", "Añade los documentos o la tabla que hay que recorrer.");
  const { run } = await call(kind, values);
  // It never resolves, so that a second click starts nothing while the browser leaves.
  await new Promise(() => location.assign(`/runs/${run}`));
}

on("submit", "[data-starts]", (_, event) => {
  event.preventDefault();
  form.querySelector("[data-refusal]")?.remove();
  whileBusy(form, start).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    form.lastElementChild.before(element("p", { class: "notice bad", role: "alert", "data-refusal": "" }, error.message));
  });
});
on("keydown", "[data-starts] textarea", (_, event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit());
on("input", "[data-starts]", (_, { target }) => {
  if (target.name === "web") wantsWeb = target.checked;
  showWeb();
});
on("change", ".drop input", (input) => {
  for (const file of input.files) add(file.name, file);
  input.value = "";
  showFiles();
});

// The whole page takes a drop: one that missed the mark would open the file in its place.
const isDropping = (event) => form?.querySelector(".drop") && event.dataTransfer.types.includes("Files");
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, async (event) => {
    if (!isDropping(event)) return;
    event.preventDefault();
    form.querySelector(".drop").classList.toggle("over", type === "dragover");
    if (type !== "drop") return;
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const dropped = items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    await Promise.all(dropped.map(([entry, file]) => (entry ? addEntry(entry) : add(file.name, file))));
    showFiles();
  });
}

if (form) {
  keep(form);
  addEventListener("pageshow", () => {
    form.ariaBusy = null;
    showWeb();
  });
  showWeb();
}
