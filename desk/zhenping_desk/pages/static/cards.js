// Steps on a card. A card changes only when its reader acts on it, and it never shrinks.
import { ask, tell, unreachable } from "./asking.js";
import { dropFromDraft, noteBox, restoreDraft } from "./drafts.js";

const SETTLE_MS = 400;
const STEPS_WITHOUT_A_NOTE = ["claim", "undo"];
// On a phone, the focus would bring up the keyboard.
const hasKeyboard = matchMedia("(hover: hover)").matches;

export const list = document.getElementById("cases");
export const words = document.getElementById("offers").dataset;
export const isWhole = list.classList.contains("whole");
export const cards = () => [...list.querySelectorAll(".case")];

export function showSignedOut(isSignedOut) {
  document.getElementById("signed-out").hidden = !isSignedOut;
}

export function showHistory(answer) {
  const [shown, fresh] = [document, answer].map((page) => page.getElementById("history"));
  if (fresh?.children.length > shown?.children.length) shown.replaceWith(fresh);
}

export function write(card) {
  card.classList.add("writing");
  noteBox(card)?.focus();
}

// The buyer's words go at once, and leave their room behind.
export function dropText(card, why) {
  const said = card.querySelector(".said");
  if (!said.querySelector(".text")) return;
  said.style.height = `${said.getBoundingClientRect().height}px`;
  said.replaceChildren(Object.assign(document.createElement("p"), { className: "quiet", textContent: why }));
}

export function showGone(card) {
  dropText(card, words.gone);
  card.querySelector(".standing").textContent = words.withdrawn;
  card.classList.add("stale");
}

// For a moment it takes no click, so that the second of two cannot land on a new button.
export function settle(element) {
  element.classList.add("settling");
  setTimeout(() => element.classList.remove("settling"), SETTLE_MS);
}

function redraw(card, answer) {
  const fresh = answer.querySelector(".case");
  if (!fresh) return showGone(card);
  const hadFocus = card.contains(document.activeElement);
  card.style.minHeight = `${card.getBoundingClientRect().height}px`;
  Object.assign(card.dataset, fresh.dataset);
  for (const part of fresh.querySelectorAll("[data-part]")) {
    card.querySelector(`[data-part=${part.dataset.part}]`)?.replaceWith(part);
  }
  card.classList.remove("stale");
  card.querySelector(".change").hidden = true;
  restoreDraft(card);
  showHistory(answer);
  settle(card);
  // Never a button: a second Enter would take a step that nobody has read.
  if (hadFocus && !card.contains(document.activeElement)) card.focus({ preventScroll: true });
}

async function askAbout(card, address, options) {
  card.ariaBusy = "true";
  const reply = await ask(address, options);
  card.ariaBusy = null;
  if (reply.isSignedOut) showSignedOut(true);
  return { ...reply, answer: reply.page?.getElementById("answer") && reply.page };
}

export async function showChange(card) {
  const query = new URLSearchParams({ number: card.dataset.number, whole: isWhole, by: words.person });
  const { answer, refusal, isSignedOut } = await askAbout(card, `/card?${query}`);
  card.focus({ preventScroll: true });
  if (answer) redraw(card, answer);
  else if (!isSignedOut) tell(refusal ?? unreachable);
}

async function takeStep(event) {
  event.preventDefault();
  const [form, button] = [event.target, event.submitter];
  const card = form.closest(".case");
  if (card.ariaBusy) return;
  const body = new URLSearchParams(new FormData(form));
  const step = button.value;
  body.set("step", step);
  body.set("in_place", true);
  if (STEPS_WITHOUT_A_NOTE.includes(step)) body.delete("note");
  // At once, so that the first letters of a note are not taken for shortcuts.
  if (hasKeyboard && ["claim", "note"].includes(step)) write(card);

  const { ok, answer, refusal, isSignedOut } = await askAbout(card, "/act", { method: "POST", body });
  if (isSignedOut) return tell(document.getElementById("signed-out").textContent);
  if (!answer) return tell(refusal ?? words.unconfirmed);
  if (ok) dropFromDraft(card, body.get("note") ?? "");
  redraw(card, answer);
  if (ok && step === "resolve") dropFromDraft(card, "");
  if (!noteBox(card).value && !noteBox(card).matches(":focus")) card.classList.remove("writing");
  tell(ok ? `✓ ${button.textContent}` : refusal);
}

list.addEventListener("submit", takeStep);
list.addEventListener("click", (event) => {
  if (event.target.matches(".change")) showChange(event.target.closest(".case"));
  else if (event.detail > 1 && event.target.matches("button")) event.preventDefault();
});
