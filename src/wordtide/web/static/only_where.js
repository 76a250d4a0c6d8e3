// Adds a condition to the control "Only where", and finds a value among a column's many.

async function fetchCondition(control, column, search = "", ticked = []) {
  const address = new URL(control.dataset.source, location.href);
  address.searchParams.set("column", column);
  address.searchParams.set("search", search);
  for (const box of ticked) address.searchParams.append("where", box.value);
  const response = await fetch(address);
  return new DOMParser().parseFromString(await response.text(), "text/html").querySelector(".condition");
}

async function add(select) {
  const control = select.closest(".only");
  const column = select.value;
  select.value = "";
  let condition = [...control.querySelectorAll(".condition")].find((one) => one.dataset.column === column);
  if (!condition) {
    condition = await fetchCondition(control, column);
    select.before(condition);
    control.classList.remove("unused");
  }
  condition.querySelector("input").focus();
}

async function find(box) {
  const condition = box.closest(".condition");
  const typed = box.value;
  const found = await fetchCondition(box.closest(".only"), condition.dataset.column, typed, condition.querySelectorAll("input:checked"));
  if (typed === box.value) condition.querySelector(".values").replaceWith(found.querySelector(".values"));
}

// Arrow keys change a closed list at every step, so the keyboard adds its choice with Enter.
let stepping = false;
addEventListener("keydown", (event) => {
  if (!event.target.matches("[data-add-condition]")) return;
  stepping = event.key !== "Enter";
  if (event.key === "Enter" && event.target.value) {
    event.preventDefault();
    add(event.target);
  }
});
addEventListener("pointerdown", () => (stepping = false));
addEventListener("change", ({ target }) => {
  if (target.matches("[data-add-condition]") && target.value && !stepping) add(target);
});
addEventListener("input", ({ target }) => {
  if (target.matches("[data-find]")) find(target);
});
addEventListener("click", ({ target }) => {
  if (!target.matches(".condition [data-remove]")) return;
  const { form } = target;
  target.closest(".condition").remove();
  form.requestSubmit();
});

// A long list starts at its first tick.
export function showTicks() {
  for (const list of document.querySelectorAll(".condition .values")) {
    const first = list.querySelector("label:has(:checked)");
    if (first && first.offsetTop + first.offsetHeight > list.clientHeight) list.scrollTop = first.offsetTop;
  }
}
