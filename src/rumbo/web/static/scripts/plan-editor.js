// Editing a plan that waits: its sections, steps or columns. The server prices each edit and checks the whole.
//
//   data-editor="sections"   the list's name in the plan      data-part='{"id": "s1"}'   what a part holds besides
//   data-field="title"       one of its fields                data-as="list"             how its text is read
//   data-list="facts"        a list of sentences beside the parts
import { contentOf } from "./api.js";
import { change } from "./changes.js";
import { refresh } from "./content.js";
import { complain } from "./dialogs.js";
import { draggable } from "./dragging.js";
import { markSent } from "./drafts.js";
import { element, on, say, whileBusy } from "./elements.js";
import { isEdited as isTyped } from "./fields.js";
import { keep } from "./preserve.js";

const split = (text, mark) => text.split(mark).map((each) => each.trim()).filter(Boolean);
const READINGS = {
  json: JSON.parse,
  optional: (text) => text || undefined,
  number: (text) => (text ? Number(text) : null),
  list: (text) => split(text, ","),
  steps: (text) => split(text, /[, ]/).map(Number),
  phrases: (text) => split(text, ";"),
};

const editor = () => document.querySelector("[data-editor]");
const parts = () => [...editor().querySelectorAll(".parts > .part")];
const isEdited = () => editor()?.classList.contains("edited");

function read(part) {
  const values = JSON.parse(part.dataset.part);
  for (const { dataset, value, defaultValue } of part.querySelectorAll("[data-field]")) {
    // A value that was not touched is sent as it came, not as it reads once rounded or joined.
    if (value === defaultValue && dataset.field in values) continue;
    values[dataset.field] = (READINGS[dataset.as] ?? String)(value.replace(/\s+/g, " ").trim());
  }
  if (values.kind !== "judged") delete values.choices;
  return values;
}

const sentencesIn = (list) => [...list.querySelectorAll("textarea")].map(({ value }) => value);
const lists = () => Object.fromEntries([...editor().querySelectorAll("[data-list]")].map((list) => [list.dataset.list, sentencesIn(list)]));

const kindOf = ({ kind = "extracted", research }) => (research === undefined ? kind : research ? "researched" : "drawn");

async function showPrice() {
  const shown = document.querySelector("[data-price]");
  const query = String(new URLSearchParams({ parts: parts().map(read).map(kindOf).sort().join(" "), ...limits() }));
  if (shown.dataset.price === query) return;
  shown.dataset.price = query;
  try {
    const fresh = await contentOf(`/runs/${editor().dataset.run}/price?${query}`);
    if (shown.dataset.price === query) shown.replaceChildren(...fresh.querySelector("[data-price]").childNodes);
  } catch (error) {
    shown.dataset.price = "";
    complain(error);
  }
}

const limits = () => Object.fromEntries([...document.querySelectorAll("[data-approves] [type=number]")].filter((field) => field.value && isTyped(field)).map((field) => [field.name, field.valueAsNumber]));

function offerCheck() {
  const approve = document.querySelector("[data-once-edited]");
  if (approve) approve.textContent = approve.dataset.onceEdited;
}

function showEdited() {
  keep(editor());
  editor().classList.add("edited");
  editor().querySelector("[data-start-over]").hidden = false;
  offerCheck();
  showPrice();
}

/** Steps name each other by number, so the numbers follow the steps. What waited for a removed one waits for what it did. */
function rearrange(move) {
  const before = parts();
  const waits = new Map(before.map((part) => [part, (read(part).after ?? []).map((number) => before[number - 1]).filter(Boolean)]));
  move();
  const after = parts();
  for (const part of after) {
    const field = part.querySelector("[data-field=after]");
    const awaited = (waits.get(part) ?? []).flatMap((each) => (after.includes(each) ? each : waits.get(each)));
    if (field) field.value = [...new Set(awaited)].map((each) => after.indexOf(each) + 1).filter(Boolean).join(", ");
  }
  showEdited();
}

on("click", "[data-part-action]", (button) => {
  const part = button.closest(".part");
  const [previous, next] = [part.previousElementSibling, part.nextElementSibling];
  const status = editor().querySelector("[role=status]");
  const action = button.dataset.partAction;
  if (action === "remove") {
    if (!previous && !next) return complain({ message: say("A plan needs at least one part.", "Un plan necesita al menos una parte.") });
    rearrange(() => part.remove());
    status.textContent = say("Removed", "Quitado");
    return (next ?? previous).querySelector("[data-part-action=remove]").focus();
  }
  // The neighbour is what moves, so that the button keeps the focus.
  if (action === "up" && previous) rearrange(() => part.after(previous));
  if (action === "down" && next) rearrange(() => part.before(next));
  status.textContent = `${parts().indexOf(part) + 1} / ${parts().length}`;
  return part.scrollIntoView({ block: "nearest" });
});

draggable(".editor:enabled .grip", (grip) => {
  const part = grip.closest(".part");
  const order = parts();
  part.classList.add("moving");
  return {
    move({ clientY }) {
      const isPassed = (other) => clientY > other.getBoundingClientRect().top + other.offsetHeight / 2;
      const [previous, next] = [part.previousElementSibling, part.nextElementSibling];
      if (previous && !isPassed(previous)) part.after(previous);
      else if (next && isPassed(next)) part.before(next);
    },
    end(dropped) {
      const wanted = parts();
      const list = part.parentElement;
      part.classList.remove("moving");
      list.append(...order);
      if (dropped && wanted.indexOf(part) !== order.indexOf(part)) rearrange(() => list.append(...wanted));
    },
  };
});

on("click", "[data-add-part]", () => {
  const part = editor().querySelector("template").content.firstElementChild.cloneNode(true);
  rearrange(() => editor().querySelector(".parts").append(part));
  part.querySelector("[data-field]").focus();
});
on("input", "[data-list] li:last-child", (last) => {
  const blank = last.cloneNode(true);
  blank.firstChild.value = "";
  last.after(blank);
});
on("input", "[data-editor]", showEdited);
for (const type of ["input", "restored"]) {
  on(type, "[data-outline]", offerCheck);
  on(type, "[data-approves] [type=number]", showPrice);
}
on("keydown", "[data-field], [data-list]", (_, event) => event.key === "Enter" && event.target.tagName !== "SELECT" && event.preventDefault());
on("click", "[data-start-over]", () => {
  keep(undefined);
  refresh();
});
on("shown", "main", () => isEdited() && showEdited());
addEventListener("beforeunload", (event) => isEdited() && event.preventDefault());

function send(form, event, command, values) {
  event.preventDefault();
  form.querySelector("[data-refusal]")?.remove();
  const onRefusal = async (error) => {
    if (!["plan_changed", "not_awaiting_approval"].includes(error.code)) {
      return form.lastElementChild.before(element("p", { class: "notice bad", role: "alert", "data-refusal": "" }, error.message));
    }
    await refresh();
    return complain(error);
  };
  const { run, version } = editor().dataset;
  whileBusy(form, () => change(command, { run, version: Number(version), ...values }, { onRefusal }));
}

/** Edited steps are scheduled and reviewed again, and the person sees that before approving. */
function answer(form, event) {
  const outline = document.querySelector("[data-outline] textarea");
  const text = outline && (isTyped(outline) || form.contains(outline)) && { text: outline.value };
  const plan = isEdited() || text ? { ...(isEdited() && { [editor().dataset.editor]: parts().map(read), ...lists() }), ...text } : undefined;
  if (outline && plan) return send(form, event, "runs edit", { plan });
  markSent(form);
  return send(form, event, "runs approve", { plan, ...limits() });
}

on("submit", "[data-approves], [data-outline]", answer);
on("submit", "[data-feedback]", (form, event) => {
  markSent(form.closest(".decision"));
  send(form, event, "runs revise", { feedback: form.elements.feedback.value, ...limits() });
});
