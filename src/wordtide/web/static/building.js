// Dropping files, and following a job.

const AT_ONCE = 4;
const STOPPED = "wordtide has stopped. Start it again, and reload this page: nothing is lost.";

// Each file under an entry, as its path and itself. A folder gives its entries in batches.
async function filesOf(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))]];
  const reader = entry.createReader();
  let found = [];
  for (let batch; (batch = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    found = found.concat((await Promise.all(batch.map(filesOf))).flat());
  }
  return found;
}

// The page's settings as they stand in its form, sent or not. They outlast a change of files.
function settings() {
  const form = document.getElementById("settings");
  const fields = form ? [...new FormData(form)] : [...new URLSearchParams(location.search)];
  return new URLSearchParams(fields.filter(([, value]) => value));
}

// The study's address. On the start page the study is made first, and named after the files.
async function study(files) {
  const form = document.getElementById("new");
  if (!form) return location.href;
  if (form.dataset.made) return form.dataset.made;
  const [first] = files.reduce((a, b) => (b[1].size > a[1].size ? b : a));
  const name = form.elements.name.value || first.split("/")[0].replace(/(\.[a-z]\w{0,7})+$/i, "");
  const response = await fetch(form.action, { method: "POST", body: new URLSearchParams({ name }) });
  if (!response.ok) throw await refusal(response);
  form.dataset.made = response.url; // for another try, if the files are refused
  return response.url;
}

async function refusal(response) {
  const text = await response.text();
  if (response.headers.get("Content-Type").includes("json")) return new Error(JSON.parse(text).error);
  const { body } = new DOMParser().parseFromString(text, "text/html");
  return new Error((body.querySelector(".missing") ?? body).textContent);
}

async function send(zone, listing) {
  const [bar, outcome] = zone.querySelectorAll("progress, .outcome");
  if (!bar.hidden) return;
  const { tray, mostFiles, mostBytes } = zone.dataset;
  try {
    bar.hidden = false;
    const files = await listing;
    const bytes = files.reduce((sum, [, file]) => sum + file.size, 0);
    if (!files.length) throw new Error("There is no file in that.");
    if (files.length > mostFiles || bytes > mostBytes) throw new Error("That is over the limit. Pack the files in a zip, or add them in parts.");
    outcome.textContent = `Copying ${files.length.toLocaleString("en")} ${files.length > 1 ? "files" : "file"}…`;
    addEventListener("beforeunload", askFirst);
    const base = await study(files);
    const together = { tray, drop: crypto.getRandomValues(new Uint32Array(1))[0].toString(16), files: files.length };
    let sent = 0;
    const worker = async () => {
      for (let next; (next = files.shift()); ) {
        const address = new URL(`upload?${new URLSearchParams({ ...together, name: next[0] })}`, base);
        const response = await fetch(address, { method: "POST", body: next[1] });
        if (!response.ok) {
          files.length = 0;
          throw new Error(`${(await refusal(response)).message}\nNone of these files was kept.`);
        }
        bar.value = (sent += next[1].size) / (bytes || 1);
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, worker));
    outcome.textContent = "";
    removeEventListener("beforeunload", askFirst);
    location.assign(new URL(`${tray}?${settings()}`.replace(/\?$/, ""), base));
  } catch (error) {
    outcome.textContent = error instanceof TypeError ? STOPPED : error.message;
  } finally {
    removeEventListener("beforeunload", askFirst);
    bar.hidden = true;
  }
}

// Leaving the page breaks off an upload, so the browser is to ask.
function askFirst(event) {
  event.preventDefault();
}

addEventListener("submit", ({ target }) => {
  if (!target.matches("[data-discard]")) return;
  target.action = `discard?tray=${document.querySelector(".drop").dataset.tray}&${settings()}`;
});

// A setting counts whether or not it was previewed, so only the preview is out of date.
addEventListener("input", ({ target }) => {
  if (target.form?.id !== "settings") return;
  for (const forecast of target.form.querySelectorAll(".forecast")) forecast.classList.add("stale");
  document.getElementById("status").textContent = "Press “Preview again” to see what this changes.";
});

// The whole page takes a drop, since a browser would otherwise leave it to show the file.
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    const zone = document.querySelector(".drop");
    if (!zone || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.toggle("over", type === "dragover");
    if (type !== "drop") return;
    const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
    const each = items.map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry ? filesOf(entry) : [[file.name, file]];
    });
    send(zone, Promise.all(each).then((lists) => lists.flat()));
  });
}

addEventListener("change", ({ target }) => {
  if (!target.matches(".drop input")) return;
  send(target.closest(".drop"), [...target.files].map((file) => [file.webkitRelativePath || file.name, file]));
  target.value = "";
});

// When the job ends, the server leads on to its outcome, which takes this page's place in history.
while (document.querySelector("[data-following]")) {
  await new Promise((wake) => setTimeout(wake, 500));
  const response = await fetch(location.href, { redirect: "manual" }).catch(() => null);
  document.getElementById("status").textContent = response ? "" : STOPPED;
  if (!response) continue;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const parts = page.querySelectorAll("[data-following]");
  if (!parts.length) {
    location.replace(location.pathname);
    break;
  }
  for (const part of parts) {
    const old = document.getElementById(part.id);
    if (old.innerHTML !== part.innerHTML) old.replaceWith(part);
  }
}
