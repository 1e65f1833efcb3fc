// Unsaved notes and outcomes, kept in the browser for each person and case.
const PREFIX = "zhenping draft ";
const KEPT_MS = 7 * 86400 * 1000;
const owner = document.getElementById("offers").dataset.drafts;

const keyOf = (card) => PREFIX + JSON.stringify([owner, card.dataset.number, card.dataset.review]);

export const noteBox = (card) => card.querySelector("textarea");

export function saveDraft(card) {
  const note = noteBox(card).value;
  const outcome = card.querySelector("[name=outcome]:checked")?.value;
  if (note || outcome) localStorage.setItem(keyOf(card), JSON.stringify({ note, outcome, at: Date.now() }));
  else localStorage.removeItem(keyOf(card));
}

// It also empties a box that the browser has refilled with another card's note.
export function restoreDraft(card) {
  if (!noteBox(card)) return;
  const { note = "", outcome } = JSON.parse(localStorage.getItem(keyOf(card))) ?? {};
  if (noteBox(card).value !== note) noteBox(card).value = note;
  if (note) card.classList.add("writing");
  for (const radio of card.querySelectorAll("[name=outcome]")) radio.checked = radio.value === outcome;
}

// What was typed while the note was on its way stays.
export function dropFromDraft(card, saved) {
  const box = noteBox(card);
  if (box.value.startsWith(saved)) box.setRangeText("", 0, saved.length);
  saveDraft(card);
}

for (const [key, draft] of Object.entries(localStorage)) {
  if (key.startsWith(PREFIX) && JSON.parse(draft).at < Date.now() - KEPT_MS) localStorage.removeItem(key);
}
