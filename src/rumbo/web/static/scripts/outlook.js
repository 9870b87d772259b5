// The finish on Today and the Gantt chart: its odds, fetched after the page, and adopting the forecast.
import { contentOf } from "./api.js";
import { change } from "./changes.js";
import { dayText } from "./days.js";
import { element, on, say, whileBusy } from "./elements.js";

let last;

function fill(card, page) {
  const [forecast] = card.querySelector(".figures").children;
  const figures = page.querySelector(".figures")?.cloneNode(true).children;
  if (figures) forecast.parentElement.replaceChildren(forecast, ...figures);
  card.querySelector("[data-recover]")?.toggleAttribute("hidden", !page.querySelector("[data-at-risk]"));
  const details = page.querySelector("[data-odds-details]").cloneNode(true);
  document.querySelector("[data-odds-details]")?.replaceChildren(...details.children);
  document.querySelector("[data-deadlines]")?.replaceChildren(...details.querySelectorAll("[data-more-deadlines]"));
}

async function showOdds() {
  const card = document.querySelector("[data-odds-from]");
  if (!card || card.dataset.odds) return;
  const address = card.dataset.oddsFrom;
  card.dataset.odds = "coming";
  if (last?.address === address) fill(card, last.page); // Dimmed meanwhile, so that nothing jumps.
  const page = await contentOf(address).catch(() => null);
  if (!card.isConnected || !page) return;
  last = { address, page };
  fill(card, page);
  card.dataset.odds = "shown";
}

document.addEventListener("shown", showOdds);
showOdds();

on("click", "[data-replan]", (button) => {
  const onPreview = ({ finish, finish_before: was }) => {
    const now = was && was !== finish ? say(` instead of ${dayText(was)}`, ` en vez del ${dayText(was)}`) : "";
    return finish ? [element("strong", {}, `${say("The saved plan will end on", "El plan guardado terminará el")} ${dayText(finish)}${now}`)] : [];
  };
  const question = say("Adopt the forecast as the plan?", "¿Adoptar la previsión como plan?");
  const said = say("The plan follows the forecast", "El plan sigue la previsión");
  whileBusy(button, () => change("replan", JSON.parse(button.dataset.replan), { said, question, onPreview }));
});
