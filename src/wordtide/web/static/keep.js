// Keeps a table, a figure or a passage without leaving its page.

addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches(".keep form")) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  const outcome = form.querySelector("output");
  outcome.textContent = "Keeping…";
  try {
    const response = await fetch(form.action, { method: "POST", body: new URLSearchParams(new FormData(form)) });
    const text = await response.text();
    if (response.ok) {
      const list = Object.assign(document.createElement("a"), { href: response.url, textContent: "See all that is kept" });
      outcome.replaceChildren("Kept. ", list);
      form.parentElement.querySelector("summary").textContent = "Kept";
    } else {
      const page = new DOMParser().parseFromString(text, "text/html");
      outcome.textContent = `Not kept. ${(page.querySelector(".missing") ?? page.body).textContent}`;
    }
  } catch {
    outcome.textContent = "Not kept: the explorer has stopped. Start it again, and reload this page.";
  }
}, { capture: true });
