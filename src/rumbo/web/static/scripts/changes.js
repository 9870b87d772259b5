// Making a change: its preview, a guard or a stale edit become questions, and what is done can be undone.
import { call, contentOf, Refusal } from "./api.js";
import { acceptConflicts, hasConflict, openSheet, refresh, revisionAt } from "./content.js";
import { timeText } from "./days.js";
import { ask, complain, toast } from "./dialogs.js";
import { element, quoted, say } from "./elements.js";

const GUARDS = ["duplicate", "open_prerequisites", "in_the_past", "clash"];
const MOST_NOTES = 3;
const UNDONE = say("Undone", "Deshecho");

/** The toast of the last thing done that the journal does not hold, and its `undo`, if it has one. */
let outsideJournal;

const notesOf = (outcome, isWanted = () => true) => (outcome.warnings ?? []).filter(isWanted).map((each) => each.message);

function summary({ changes, event }) {
  const [first] = changes;
  if (event && !event.all_day) return `${quoted(event.title)}: ${timeText(event.start)}`;
  const done = { added: say("Added", "Se ha añadido"), changed: say("Changed", "Se ha cambiado"), removed: say("Removed", "Se ha eliminado") };
  if (changes.length === 1) return `${done[first.action]} ${quoted(first.name)}`;
  const rest = changes.length - 1;
  return say(`Saved: ${quoted(first.name)} and ${rest} more`, `Guardado: ${quoted(first.name)} y ${rest} más`);
}

function memoryUndo({ changes: [first], memory }) {
  if (!memory || !first) return undefined;
  const [command, values] = {
    added: ["memory remove", { memory: first.id }],
    changed: ["memory edit", { memory: first.id, ...first.before }],
    removed: ["memory add", first.before],
  }[first.action];
  return () => change(command, values, { said: UNDONE });
}

function announceOutsideJournal(text, notes, undo) {
  const action = undo && { label: say("Undo", "Deshacer"), run: undo };
  outsideJournal = { shown: toast(text, { notes, action }), undo };
}

/** What the frame's Undo and Ctrl+Z do. While a toast tells of something else, that is what they are about. */
export function undoLatest() {
  if (!outsideJournal?.shown.isConnected) return change("undo", {});
  return outsideJournal.undo?.() ?? toast(say("That cannot be undone. Undo again to take back your last change to the project.", "Eso no se puede deshacer. Deshaz de nuevo para revertir tu último cambio en el proyecto."));
}

function announce(command, outcome, said) {
  if (!outcome.applied) return toast(said ?? say("There was nothing to change.", "No había nada que cambiar."));
  const notes = notesOf(outcome);
  if (!outcome.id) return announceOutsideJournal(said ?? say("Saved", "Guardado"), notes, said === UNDONE ? undefined : memoryUndo(outcome));
  const isUndo = command === "undo";
  const names = outcome.changes.slice(0, 1).map((each) => `: ${quoted(each.name)}`);
  const text = isUndo ? `${said ?? UNDONE}${names}` : (said ?? summary(outcome));
  const redoes = isUndo && !said;
  const again = { said: redoes ? say("Redone", "Rehecho") : undefined };
  return toast(text, {
    notes: notes.length > MOST_NOTES ? [...notes.slice(0, MOST_NOTES), `+${notes.length - MOST_NOTES}`] : notes,
    action: {
      label: redoes ? say("Redo", "Rehacer") : say("Undo", "Deshacer"),
      run: () => change("undo", { id: outcome.id }, again),
    },
  });
}

async function previewed({ details: { id }, result }, options, isNew) {
  if (options.needsAsking?.(result) === false) return attempt("confirm", { id }, { ...options, revision: "*" });
  const content = await contentOf(`/previews/${id}`);
  const notes = notesOf(result, (each) => each.code !== options.ownWarnings).map((note) => element("p", {}, note));
  const notices = notes.length ? [element("div", { class: "notice warn stack tight" }, ...notes)] : [];
  if (isNew) {
    const text = say("The project changed meanwhile. This is what it would do now.", "El proyecto ha cambiado entretanto. Esto es lo que haría ahora.");
    notices.unshift(element("p", { class: "notice" }, text));
  }
  const agreed = await ask({
    title: options.question ?? say("Apply these changes?", "¿Aplicar estos cambios?"),
    body: [...((await options.onPreview?.(result)) ?? []), ...notices, content.querySelector("[data-preview]")],
    choices: [{ label: say("Apply", "Aplicar"), value: true, look: "primary" }],
    look: options.look,
  });
  if (!agreed) {
    await call("preview discard", { id });
    return null;
  }
  const done = await attempt("confirm", { id }, { ...options, revision: "*" });
  // What the person has just read and accepted is not said again.
  return done && { ...done, warnings: done.warnings?.filter((each) => !notesOf(result).includes(each.message)) };
}

async function guarded(refusal, command, values, options) {
  const slots = (refusal.details.slots ?? []).map(({ start, end }) => ({
    label: timeText(start),
    value: { when: start, minutes: (new Date(end) - new Date(start)) / 60_000 },
  }));
  const anyway = { label: say("Go ahead anyway", "Seguir de todos modos"), value: { force: true }, look: "danger" };
  const answer = await ask({
    title: say("Before you go on", "Antes de seguir"),
    body: [element("p", { class: "notice warn" }, refusal.message)],
    choices: GUARDS.includes(refusal.code) ? [...slots, anyway] : slots,
  });
  return answer && attempt(command, { ...values, ...answer }, options);
}

async function stale(message, command, values, options) {
  const answer = await ask({
    title: say("This changed while you had it open", "Esto ha cambiado mientras lo tenías abierto"),
    body: [message, say("What you typed is kept either way.", "Lo que has escrito se conserva en ambos casos.")],
    choices: [
      { label: say("Save mine over it", "Guardar lo mío encima"), value: "overwrite", look: "danger" },
      { label: say("Show the latest", "Ver lo más reciente"), value: "look", look: "primary" },
    ],
  });
  if (answer === "overwrite") return attempt(command, values, { ...options, revision: "*" });
  if (answer) {
    await refresh();
    acceptConflicts(command);
  }
  return null;
}

async function checkedAttempt(command, values, options) {
  const { from } = options;
  if (!from?.matches("form") || !(await hasConflict(from))) return attempt(command, values, options);
  const message = say("Another value has been saved in a field that you edited.", "Se ha guardado otro valor en un campo que has editado.");
  return stale(message, command, values, options);
}

function undoBlocked({ message, details }) {
  const action = details.earlier
    ? { label: say("Undo that instead", "Deshacer eso"), run: () => change("undo", { id: details.earlier }) }
    : { label: say("See that change", "Ver ese cambio"), run: () => openSheet(`/changes/${details.blocked_by}`) };
  toast(message, { failed: true, action });
}

async function attempt(command, values, options) {
  try {
    return await call(command, values, options.revision);
  } catch (error) {
    if (error.code === "needs_confirmation") return previewed(error, options, command === "confirm");
    if (error.code === "stale_edit") return stale(error.message, command, values, options);
    const hasWayOn = GUARDS.includes(error.code) || error.details?.slots?.length;
    if (hasWayOn && command !== "confirm") return guarded(error, command, values, options);
    throw error;
  }
}

/**
 * Calls an operation that writes, then shows the page as it now is. Resolves to its result, or to null.
 *
 * Options: `from`, the element that asked; `said`, the toast's text or a function of the result; `question` and
 * `look`, for the preview's dialog; `onPreview(outcome)`, which adds to it, and shows the warnings of code `ownWarnings`;
 * `needsAsking(outcome)`, whose false applies it unasked, `onDone(result)` and `onRefusal(error)`.
 */
export async function change(command, values, options = {}) {
  const { from, said, onDone, onRefusal = complain } = options;
  try {
    // An undo is checked against later changes by the journal itself.
    const result = await checkedAttempt(command, values, { revision: command === "undo" ? "*" : revisionAt(from), ...options });
    if (!result) return null;
    await onDone?.(result);
    await refresh();
    const text = typeof said === "function" ? said(result) : said;
    if ("applied" in result) announce(command, result, text);
    else if (text) announceOutsideJournal(text);
    return result;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // What a button or a drag named may be gone. A form keeps its place, to be corrected.
    if (/^(unknown_|stale|already_)/.test(error.code) && !from?.matches("form")) await refresh();
    (error.details.blocked_by || error.details.earlier ? undoBlocked : onRefusal)(error);
    return null;
  }
}
