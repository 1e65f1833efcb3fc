// Opens a review's correction over the list, so that the reader keeps their place.
import { ask } from "./asking.js";

async function correct(link) {
  const form = (await ask(link.href)).page?.getElementById("correction");
  // Its own page says what is wrong.
  if (!form) return location.assign(link.href);
  const dialog = Object.assign(document.createElement("dialog"), { className: "correcting" });
  dialog.ariaLabel = form.querySelector("h1").textContent;
  dialog.append(form);
  document.body.append(dialog);
  dialog.addEventListener("close", () => dialog.remove());
  dialog.showModal();

  form.querySelector(".cancel").addEventListener("click", (event) => {
    event.preventDefault();
    dialog.close();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const body = new URLSearchParams(new FormData(form, event.submitter));
    body.set("in_place", true);
    const { ok, refusal, isSignedOut } = await ask("/correct", { method: "POST", body });
    const warning = form.querySelector("[role=alert]");
    if (ok) {
      link.textContent = body.has("remove") ? link.dataset.undone : link.dataset.done;
      return dialog.close();
    }
    warning.textContent = refusal ?? (isSignedOut ? warning.dataset.signedOut : warning.dataset.unreachable);
    warning.hidden = false;
  });
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a.correct");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (event.detail < 2) correct(link);
});
