// Trades a link's code, or a typed token, for a session.
const form = document.querySelector("form");
const problem = form.querySelector("[role=alert]");

function goOn() {
  const next = URL.parse(new URLSearchParams(location.search).get("next") ?? "/", location.origin);
  location.replace(next?.origin === location.origin ? next.href : "/");
}

async function signIn(secret) {
  const body = JSON.stringify({ token: secret.split("#").at(-1) });
  try {
    const response = await fetch("/sign-in", { method: "POST", headers: { "Content-Type": "application/json" }, body });
    if (response.ok) return goOn();
    problem.textContent = (await response.json()).error.message;
  } catch {
    problem.textContent = form.dataset.unreachable;
  }
  problem.hidden = false;
}

function followLink() {
  const code = location.hash.slice(1);
  if (!code) return;
  history.replaceState(null, "", location.pathname + location.search);
  signIn(code);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  signIn(form.elements.token.value);
});
document.querySelector("[data-go-on]")?.addEventListener("click", goOn);
addEventListener("hashchange", followLink);
followLink();
