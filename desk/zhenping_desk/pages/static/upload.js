// The form stays on the page, and so keeps the chosen file from one step to the next.
const form = document.getElementById("upload");
const toast = document.getElementById("notice");
let latest;

const pageOf = async (answer) => new DOMParser().parseFromString(await answer.text(), "text/html");

function warning(words) {
  return Object.assign(document.createElement("p"), { className: "warning", role: "alert", textContent: words });
}

async function send(step) {
  const reading = document.getElementById("reading");
  const [file] = form.elements.file.files;
  latest?.abort();
  if (!file) return;
  if (file.size > form.dataset.mostBytes) return reading.replaceChildren(warning(form.dataset.tooLarge));
  const body = new FormData(form);
  body.set("step", step);
  const { signal } = (latest = new AbortController());
  form.ariaBusy = "true";
  toast.textContent = form.dataset.sending;
  try {
    const answer = await fetch(form.action, { method: "POST", body, signal });
    if (answer.redirected) return location.assign(answer.url);
    const page = await pageOf(answer);
    const fresh = page.getElementById("reading");
    const focused = document.activeElement.id;
    if (fresh) reading.replaceWith(fresh);
    else complain(reading, page.querySelector("[role=alert]")?.textContent);
    document.getElementById(focused)?.focus();
  } catch {
    if (!signal.aborted) complain(reading);
  } finally {
    if (signal === latest.signal) [form.ariaBusy, toast.textContent] = [null, ""];
  }
}

// The corrections stay, for another try.
function complain(reading, words = toast.dataset.unreachable) {
  reading.querySelector(":scope > .warning")?.remove();
  reading.prepend(warning(words));
  reading.firstChild.scrollIntoView({ block: "nearest" });
}

form?.addEventListener("change", ({ target }) => {
  if (target.type === "file") document.getElementById("reading").replaceChildren();
  send("check");
});
form?.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!form.ariaBusy) send("load");
});
form?.addEventListener("dragover", (event) => event.preventDefault());
form?.addEventListener("drop", (event) => {
  event.preventDefault();
  form.elements.file.files = event.dataTransfer.files;
  form.elements.file.dispatchEvent(new Event("change", { bubbles: true }));
});

async function watch() {
  const progress = document.getElementById("progress");
  if (progress?.dataset.state !== "loading") return;
  const page = await fetch(location.href).then(pageOf).catch(() => null);
  const fresh = page?.getElementById("progress");
  if (fresh) progress.replaceWith(fresh);
  setTimeout(watch, 700);
}
watch();
