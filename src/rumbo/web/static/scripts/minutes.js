// Minutes that are dropped on the assistant, or attached to it, become a preview. Its questions can be answered there.
import { change } from "./changes.js";
import { ask, toast } from "./dialogs.js";
import { button, element, on, quoted, say, whileBusy } from "./elements.js";

const panel = document.getElementById("assistant");
const composer = panel.querySelector(".composer");
const picker = element("input", { type: "file" });

const isQuestion = (warning) => warning.code === "unclear";
const notices = (warnings) => warnings.map((each) => element("p", { class: "notice" }, each.message));

/** Resolves to what the person answered, if they want the file read again. */
async function preview(file, answer) {
  const body = new FormData();
  body.append("file", file);
  body.append("answer", answer);
  let answered = "";
  function questions({ warnings }) {
    if (!warnings.some(isQuestion)) return [];
    const label = say("Your answers", "Tus respuestas");
    const field = element("textarea", { rows: 2, placeholder: label, "aria-label": label });
    const again = button(say("Answer and read again", "Responder y releer"), "small", () => {
      answered = field.value.trim();
      answered ? field.closest("dialog").close() : field.focus();
    });
    return [...notices(warnings.filter(isQuestion)), field, element("div", {}, again)];
  }
  const reading = toast(say(`Reading ${quoted(file.name)}…`, `Leyendo ${quoted(file.name)}…`), { notes: [""] });
  const outcome = await change("/api/uploads/minutes", body, {
    question: say(`Apply what ${quoted(file.name)} says?`, `¿Aplicar lo que dice ${quoted(file.name)}?`),
    ownWarnings: "unclear",
    onPreview(previewed) {
      reading.remove();
      return questions(previewed);
    },
  });
  if (outcome && !outcome.applied && outcome.warnings.length) {
    const notes = notices(outcome.warnings.filter((each) => !isQuestion(each)));
    await ask({ title: file.name, body: [...questions(outcome), ...notes], choices: [], cancel: say("Close", "Cerrar") });
  }
  return answered;
}

function read(files) {
  whileBusy(composer, async () => {
    for (const file of files) {
      for (let answers = "", answer; (answer = await preview(file, answers)); ) answers += `${answer}\n`;
    }
  });
}

on("click", "[data-minutes]", () => picker.click());
picker.addEventListener("change", () => {
  read([...picker.files]);
  picker.value = "";
});
for (const type of ["dragover", "dragleave", "drop"]) {
  panel.addEventListener(type, (event) => {
    if (composer.hidden || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    panel.classList.toggle("over", type === "dragover");
    if (type === "drop") read([...event.dataTransfer.files]);
  });
}
