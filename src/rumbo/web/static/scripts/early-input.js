// A page is drawn before its modules have run. What the person does meanwhile is held, and done once they have.
{
  const held = [];
  const loading = new AbortController();

  function hold(type, selector, again) {
    const listener = (event) => {
      const target = event.target.closest?.(selector);
      if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      // Someone who sees no answer clicks again, and means it once.
      if (!held.some((each) => each.type === type && each.target === target)) held.push({ type, target, again });
    };
    addEventListener(type, listener, { capture: true, signal: loading.signal });
  }

  hold("click", "button, a[data-sheet]", (target) => target.click());
  hold("submit", "form", (form) => form.requestSubmit());
  for (const type of ["input", "change"]) {
    hold(type, "input, select, textarea", (field) => field.dispatchEvent(new Event(type, { bubbles: true })));
  }

  document.addEventListener("DOMContentLoaded", () => {
    loading.abort();
    for (const { target, again } of held) again(target);
  });
}
