// Moving and stretching a Gantt chart's bars, and drawing where a preview would put the others.
import { contentOf, read } from "./api.js";
import { change } from "./changes.js";
import { addDays, daysBetween, dayText } from "./days.js";
import { complain } from "./dialogs.js";
import { draggable } from "./dragging.js";
import { element, on, quoted, say, whileBusy } from "./elements.js";

const timeline = () => document.querySelector(".timeline");
const dayWidth = () => Number(timeline().dataset.dayWidth);
const left = (day) => daysBetween(timeline().dataset.first, day) * dayWidth();

function drawn(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function clearGhosts() {
  document.querySelector(".ghosts")?.replaceChildren();
  for (const bar of document.querySelectorAll(".bar.lifted")) bar.classList.remove("lifted");
}

function drawGhost(bar, { start, finish }, label) {
  const [x, y, width] = [left(start), Number(bar.dataset.y), (daysBetween(start, finish) + 1) * dayWidth()];
  bar.classList.add("lifted");
  document.querySelector(".ghosts").append(
    drawn("rect", { x, y: y - 9, width, height: 18, rx: 4 }),
    drawn("text", { x: x + width + 8, y: y + 4 }, label),
  );
}

/** `moves` are {id, name, after: {start, finish}}. */
function drawMoves(moves) {
  clearGhosts();
  const bars = new Map([...document.querySelectorAll(".bar")].map((bar) => [bar.dataset.id, bar]));
  for (const { id, name, after } of moves.filter((each) => bars.has(each.id) && each.after.finish)) {
    const { start, finish } = bars.get(id).dataset;
    if (start !== after.start || finish !== after.finish) drawGhost(bars.get(id), after, name);
  }
  const [ghosts, view] = [document.querySelector(".ghosts"), timeline()];
  if (!ghosts?.firstChild) return;
  const beyond = ghosts.getBoundingClientRect().right - view.getBoundingClientRect().right + 16;
  if (beyond > 0) view.scrollLeft = Math.min(view.scrollLeft + beyond, ghosts.getBBox().x - 2 * dayWidth());
}

function newFinish(finish) {
  const was = timeline()?.dataset.finish;
  const now = was && was !== finish ? say(` (now ${dayText(was)})`, ` (ahora, el ${dayText(was)})`) : "";
  return finish ? [element("strong", {}, `${say("It would end on", "Terminaría el")} ${dayText(finish)}${now}`)] : [];
}

/** A preview lists the saved plan's dates, and the bars lie on the forecast's. So it is charted too. */
async function drawPreview({ id }) {
  const address = new URL(location.href);
  address.searchParams.set("preview", id);
  const chart = await contentOf(address);
  drawMoves([...chart.querySelectorAll(".bar")].map(({ dataset }) => ({ id: dataset.id, name: dataset.title, after: dataset })));
  return newFinish(chart.querySelector(".timeline")?.dataset.finish);
}

/** A bar on its way: shifted by whole days, or with only its end shifted. Of started work, only the end can move. */
class Shift {
  days = 0;

  constructor(bar, stretches) {
    Object.assign(this, { bar, stretches: stretches || "earliestFinish" in bar.dataset });
  }

  get dates() {
    const { start, finish } = this.bar.dataset;
    return { start: this.stretches ? start : addDays(start, this.days), finish: addDays(finish, this.days) };
  }

  to(days) {
    const { start, finish, earliestFinish = start } = this.bar.dataset;
    this.days = this.stretches ? Math.max(days, daysBetween(finish, earliestFinish)) : days;
    const label = this.stretches ? `${say("ends", "acaba el")} ${dayText(this.dates.finish)}` : `${say("starts", "empieza el")} ${dayText(this.dates.start)}`;
    clearGhosts();
    drawGhost(this.bar, this.dates, label);
    document.querySelector("[data-position]").textContent = label;
  }

  async edit() {
    const { start, finish } = this.dates;
    if ("earliestFinish" in this.bar.dataset) return read(`/tasks/${this.bar.dataset.id}/remaining?until=${finish}`);
    return this.stretches ? { finish } : { start };
  }

  async drop() {
    const { start } = this.dates;
    const said = ({ task }) => {
      if (!task) return undefined;
      const dates = `${quoted(task.title)}: ${dayText(task.forecast.start)} – ${dayText(task.forecast.finish)}`;
      const held = say(". What it waits for, other work or a day off keeps it from starting sooner.", ". No puede empezar antes por sus dependencias, otro trabajo o un día libre.");
      return task.forecast.start > start ? dates + held : dates;
    };
    const options = { from: this.bar, said, look: "aside", question: say("Move these too?", "¿Mover también estas?"), onPreview: drawPreview };
    const edit = this.days && (await this.edit().catch((error) => void complain(error)));
    if (edit) await change("task edit", { task: this.bar.dataset.id, ...edit }, options);
    clearGhosts();
  }
}

draggable(".bar[data-moves]", (bar, press) => {
  const shift = new Shift(bar, press.target.matches(".end"));
  const scrolled = timeline().scrollLeft;
  return {
    move: ({ clientX }) => shift.to(Math.round((clientX - press.clientX + timeline().scrollLeft - scrolled) / dayWidth())),
    end: (dropped) => (dropped ? shift.drop() : clearGhosts()),
  };
});

let typed;

function giveUp() {
  if (typed) clearGhosts();
  typed = undefined;
}

on("keydown", ".bar[data-moves]", (bar, event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step && !event.altKey && !event.metaKey) {
    event.preventDefault();
    const stretches = event.shiftKey && bar.matches(".work");
    const shift = new Shift(bar, stretches);
    if (typed?.stretches !== shift.stretches) typed = shift;
    typed.to(typed.days + step);
  } else if (event.key === "Enter" && typed) {
    event.preventDefault();
    typed.drop();
    typed = undefined;
  } else if (event.key === "Escape") giveUp();
});
on("focusout", ".bar", giveUp);

on("click", "[data-level]", (button) => {
  const onPreview = (plan) => {
    drawMoves(plan.changes);
    return newFinish(plan.finish);
  };
  const said = ({ applied }) => (applied ? say("The plan is levelled", "Plan nivelado") : say("The plan is level already", "El plan ya está nivelado"));
  const options = { said, look: "aside", question: say("Level the plan?", "¿Nivelar el plan?"), onPreview };
  whileBusy(button, () => change("schedule", JSON.parse(button.dataset.level), options).then(clearGhosts));
});

/** Gives up the past to show the finish and the deadline, while today and the first bars stay in sight. */
function showToday() {
  const line = document.querySelector(".timeline .now");
  if (!line) return;
  const ends = [...document.querySelectorAll(".bar")].slice(0, 10).map((bar) => left(bar.dataset.finish));
  const x = Math.min(line.getBBox().x, Math.max(...ends));
  const last = Math.max(...[...document.querySelectorAll(".timeline :is(.who, .project-due)")].map((each) => each.getBBox()).map((box) => box.x + box.width));
  const room = timeline().clientWidth - timeline().querySelector(".names").offsetWidth;
  timeline().scrollLeft = Math.min(x - 120, last + 16 - room);
}

showToday();
