// A run's page: it follows the work while it goes on, and its menus close like menus.
import { contentOf } from "./api.js";
import { refresh } from "./content.js";
import { on, say } from "./elements.js";
import "./plan-editor.js";
import "./run-documents.js";

const PAUSE_MS = 700;
const statusIn = (content) => content.querySelector("[data-status]").dataset.status;
const main = document.querySelector("main");

async function follow() {
  const contact = main.querySelector("[data-contact]");
  if (!contact || document.hidden) return;
  try {
    const fresh = await contentOf(location.href);
    if (!contact.isConnected) return;
    if (statusIn(fresh) !== statusIn(main)) return await refresh();
    const [shown, now] = [main, fresh].map((each) => each.querySelector("[data-progress]"));
    if (!shown.isEqualNode(now)) shown.replaceWith(now);
    tell(contact, fresh.querySelector("[data-contact]").textContent);
  } catch {
    tell(contact, say("The server does not answer. Nothing is lost; trying again…", "El servidor no responde. No se pierde nada; reintentando…"));
  }
}

/** A screen reader would say it again each time that it is set. */
function tell(line, text) {
  if (line.textContent !== text) line.textContent = text;
}

(async () => {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    await follow();
  }
})();

function closeMenus(but) {
  for (const menu of main.querySelectorAll(".menu[open]")) if (menu !== but) menu.open = false;
}

document.addEventListener("click", ({ target }) => closeMenus(target.closest("a") ? null : target.closest(".menu")), true);
on("done", ".menu", () => closeMenus());
on("keydown", ".menu[open]", (menu, { key }) => {
  if (key !== "Escape") return;
  closeMenus();
  menu.querySelector("summary").focus();
});
