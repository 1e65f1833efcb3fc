// Tells an open page what has changed, and moves nothing until its reader asks.
import { ask, tell, unreachable } from "./asking.js";
import { cards, dropText, isWhole, list, settle, showGone, showHistory, showSignedOut, words } from "./cards.js";
import { noteBox, restoreDraft, saveDraft } from "./drafts.js";
import { goTo } from "./keys.js";

const ASK_EVERY_MS = 2500;
const offer = document.getElementById("new");
const otherPerson = document.getElementById("other-person");
const title = document.title;
let listsShown = 0;

function showOffer(text, isUrgent) {
  if (offer.textContent !== text) offer.textContent = text;
  offer.hidden = !text;
  offer.classList.toggle("urgent", isUrgent);
  document.title = text ? `(${text}) ${title}` : title;
}

function showCounts(page) {
  for (const fresh of page.querySelectorAll("[id^=count-]")) {
    const shown = document.getElementById(fresh.id);
    shown.dataset.count = fresh.dataset.count;
    shown.textContent = fresh.textContent;
  }
}

function compare(card, now) {
  if (!now) return showGone(card);
  const stepsSince = now.dataset.steps - card.dataset.steps;
  // Below zero, the answer left before the reader's own step.
  if (stepsSince < 0 || card.ariaBusy) return;
  card.querySelector(".standing").replaceChildren(...now.childNodes);
  if (now.dataset.textless) dropText(card, now.dataset.textless);
  if (!stepsSince) return;
  const change = card.querySelector(".change");
  const isEdited = now.dataset.version !== card.dataset.version;
  change.textContent = (isEdited && now.dataset.buyer) || now.dataset.last;
  change.hidden = false;
  card.classList.add("stale");
}

async function lookForChanges() {
  const [shown, listShown] = [cards(), listsShown];
  const query = new URLSearchParams(isWhole ? "whole=true" : location.search);
  query.set("turn", list.dataset.turn ?? "");
  for (const card of shown) query.append("shown", card.dataset.number);
  const { page, isSignedOut } = await ask(`/changes?${query}`);
  const answer = page?.getElementById("answer");
  if (isSignedOut || answer) showSignedOut(isSignedOut);
  if (!answer || listShown !== listsShown) return;
  otherPerson.hidden = answer.dataset.person === words.person;
  otherPerson.textContent = answer.dataset.signedIn;
  if (!otherPerson.hidden) return;

  showCounts(page);
  showHistory(page);
  for (const card of shown) compare(card, page.querySelector(`[data-number="${card.dataset.number}"]`));
  const fresh = page.getElementById("new");
  // An empty list has nothing to move, unless the reader is about to follow one of its links.
  if (!shown.length && !list.querySelector("a:hover, a:focus")) await showList();
  else showOffer(fresh.textContent, fresh.dataset.urgent > 0);
}

// Returns the cards that were not there before, or null if the list could not be had.
async function showList() {
  const { page, refusal, isSignedOut } = await ask(location.href);
  const fresh = page?.getElementById("cases");
  if (isSignedOut) showSignedOut(true);
  else if (!fresh && cards().length) tell(refusal ?? unreachable);
  if (fresh?.dataset.person !== words.person) return null;

  const before = new Map(cards().map((card) => [card.dataset.number, card]));
  const after = [...fresh.querySelectorAll(".case")];
  const added = after.filter((card) => !before.delete(card.dataset.number));
  const unsaved = [...before.values()].filter((card) => noteBox(card)?.value);
  list.replaceChildren(...unsaved, ...fresh.children);
  list.dataset.turn = fresh.dataset.turn;
  listsShown++;
  after.forEach(restoreDraft);
  showCounts(page);
  showOffer("", false);
  if (after.length) settle(list);
  return added;
}

async function refresh(event) {
  event.preventDefault();
  const wasOffered = !offer.hidden;
  const added = await showList();
  if (!added) return;
  for (const card of added) {
    const tag = Object.assign(document.createElement("span"), { className: "tag new", textContent: words.new });
    card.querySelector(".tags").append(tag);
  }
  if (wasOffered && !added.length) tell(words.furtherDown);
  goTo(cards()[0]);
}

async function keepLooking() {
  try {
    await lookForChanges();
  } finally {
    // A tab in the background asks less often, and its title still counts what is new.
    setTimeout(keepLooking, ASK_EVERY_MS * (document.hidden ? 4 : 1));
  }
}

const restoreDrafts = () => cards().forEach(restoreDraft);
restoreDrafts();
addEventListener("pageshow", restoreDrafts);
addEventListener("storage", restoreDrafts);
list.addEventListener("input", (event) => saveDraft(event.target.closest(".case")));
offer.addEventListener("click", refresh);
document.getElementById("refresh")?.addEventListener("click", refresh);
document.addEventListener("visibilitychange", () => document.hidden || lookForChanges());
setTimeout(keepLooking, ASK_EVERY_MS);

// Back returns to the card that was being worked.
list.addEventListener("focusin", (event) => {
  sessionStorage.setItem("zhenping card", event.target.closest(".case")?.dataset.number);
});
if (isWhole) cards()[0].focus({ preventScroll: true });
else if (performance.getEntriesByType("navigation")[0]?.type === "back_forward") {
  goTo(cards().find((card) => card.dataset.number === sessionStorage.getItem("zhenping card")));
}
