"use strict";
// The web app replaces the report while the page is open, so its elements are looked up when they are needed.
const byId = (id) => document.getElementById(id);
const chosen = () => document.querySelector(".claim[aria-expanded=true]");
// The answer to a follow-up question has its own proofs and sources.
const answer = () => chosen()?.closest(".follow-up");
const parsed = new WeakMap();

function proofs() {
  const data = answer()?.querySelector("script") ?? byId("proofs");
  if (!parsed.has(data)) parsed.set(data, JSON.parse(data.textContent));
  return parsed.get(data);
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function highlighted(passage, quotes) {
  const text = passage ? passage.text : quotes.join("\n");
  const flat = text.replaceAll("\n", " ");
  const spans = quotes
    .map((quote) => [flat.indexOf(quote), flat.indexOf(quote) + quote.length])
    .filter(([start]) => start >= 0)
    .sort((one, other) => one[0] - other[0]);
  const block = element("blockquote", "");
  if (passage) block.lang = passage.language;
  let done = 0;
  for (const [start, end] of spans) {
    if (end <= done) continue;
    block.append(text.slice(done, start), element("mark", "", text.slice(Math.max(start, done), end)));
    done = end;
  }
  block.append(text.slice(done));
  return block;
}

// Only the web app can show a PDF's own page.
async function addPage(block, { page, quotes, value }) {
  const address = new URL(document.querySelector(".reading").dataset.pages, location);
  for (const [name, text] of [["passage", page], ["value", value ?? ""], ...quotes.map((quote) => ["quote", quote])]) {
    address.searchParams.append(name, text.slice(0, 1000));
  }
  const alt = proofs().page;
  const reply = await fetch(address).catch(() => null);
  if (!reply) return;
  if (!reply.ok) return block.firstChild.after(element("p", "note", (await reply.json()).error.message));
  const [picture, reader] = [Object.assign(new Image(), { alt }), new FileReader()];
  reader.onload = () => (picture.src = reader.result);
  reader.readAsDataURL(await reply.blob());
  const link = element("a", "page", picture);
  block.firstChild.after(Object.assign(link, { href: address, target: "_blank" }));
}

function evidence(cited) {
  const { source, locator, passage, quotes, page } = cited;
  const reference = (answer() ?? byId("sources")).querySelector(`[id$="source-${source}"] .reference`).cloneNode(true);
  const origin = element("p", "origin", `[${source}] `, reference, element("span", "detail", locator));
  const block = element("div", "passage", origin, highlighted(proofs().passages[passage], quotes));
  if (page && document.querySelector(".reading[data-pages]")) addPage(block, cited);
  return block;
}

// An input's proof is made when it is opened, since one calculation may rest on hundreds.
function input(name, isOpen) {
  const { label, value, basis } = proofs().figures[name];
  const block = element("details", "", element("summary", "", `${label}: `, element("b", "", value)));
  const fill = () => block.children.length === 1 && block.append(...workings(name, false));
  if (basis) block.firstChild.append(element("span", "detail", basis));
  block.addEventListener("toggle", fill);
  if (isOpen) fill();
  block.open = isOpen;
  return block;
}

function workings(name, isOpen) {
  const { value, formula, inputs, cited, words } = proofs().figures[name];
  if (!formula) return words ? [element("blockquote", "", words)] : cited.map(evidence);
  const opens = (each) => isOpen && inputs.length <= 4 && !proofs().figures[each].formula;
  return [element("p", "formula", `${formula} = ${value}`), ...inputs.map((each) => input(each, opens(each)))];
}

function calculation(name) {
  const { label, formula } = proofs().figures[name];
  return element("div", "passage", ...(formula ? [element("b", "", label), ...workings(name, true)] : [input(name, true)]));
}

function select(sentence, figure) {
  const shown = byId("passages");
  chosen()?.setAttribute("aria-expanded", "false");
  shown.closest(".reading").classList.toggle("proving", Boolean(sentence));
  shown.replaceChildren();
  shown.dataset.figure = figure ?? "";
  if (!sentence) return;
  sentence.setAttribute("aria-expanded", "true");
  const { check, cited, calculations } = proofs().claims[sentence.dataset.proof];
  const [name, meaning] = proofs().checks[check];
  const names = (figure ? [figure] : calculations).filter((each) => Object.hasOwn(proofs().figures, each));
  shown.append(element("p", "detail", element("b", "", `${name}. `), meaning), ...names.map(calculation));
  if (!figure) shown.append(...cited.map(evidence));
  byId("proof").scrollTop = 0;
  if (!names.length) shown.querySelector("mark")?.scrollIntoView({ block: "nearest" });
  sentence.scrollIntoView({ block: "nearest" });
}

function toggle(sentence, figure) {
  const isShown = sentence === chosen() && byId("passages").dataset.figure === (figure ?? "");
  select(isShown ? null : sentence, figure);
}

function dismiss() {
  chosen().focus({ preventScroll: true });
  select(null);
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("#proof button")) return dismiss();
  // Dragging over words to copy them is not a click on their sentence.
  if (target.closest("a") || !getSelection().isCollapsed) return undefined;
  const inTable = target.closest("td")?.querySelector(".claim") ?? target.closest("tr")?.querySelector("th .claim");
  const sentence = target.closest(".claim") ?? inTable;
  return sentence && toggle(sentence, target.closest(".figure")?.dataset.calculation);
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && chosen()) dismiss();
  if ((event.key === "Enter" || event.key === " ") && event.target.matches(".claim")) {
    event.preventDefault();
    toggle(event.target);
  }
});
