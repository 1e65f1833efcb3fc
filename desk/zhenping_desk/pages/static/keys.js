// The queue by keyboard. A key names its step, so it can never take another one.
import { shortcut } from "./asking.js";
import { cards, showChange, write } from "./cards.js";

const STEPS = { c: "claim", r: "resolve", x: "dismiss", b: "release", u: "undo" };
const help = document.getElementById("keys");

export function goTo(card) {
  card?.focus({ preventScroll: true });
  card?.scrollIntoView({ block: "nearest" });
}

function move(card, by) {
  const all = cards();
  const next = document.querySelector("[rel=next]");
  if (card) goTo(all[all.indexOf(card) + by] ?? (by > 0 ? next : null));
  else if (next === document.activeElement) goTo(by < 0 ? all.at(-1) : null);
  else goTo(all.find((each) => each.getBoundingClientRect().top >= 0) ?? all.at(-1));
}

function press(card, step) {
  card.querySelector(`.choices button[value=${step}]`)?.click();
}

function actionOf(key, card, target) {
  if (key === "j" || key === "k") return () => move(card, key === "j" ? 1 : -1);
  if (key === "?") return () => help.showModal();
  if (key === ".") return () => document.getElementById("refresh")?.click();
  if (!card) return null;
  if (Object.hasOwn(STEPS, key)) return () => press(card, STEPS[key]);
  if (/^[1-4]$/.test(key)) return () => card.querySelectorAll("[name=outcome]")[key - 1]?.click();
  if (key === "n") return () => write(card);
  if (key === "o") return () => card.querySelector(".details")?.click();
  if (key === "enter" && target === card) return () => showChange(card);
  return null;
}

document.addEventListener("keydown", (event) => {
  const card = event.target.closest(".case");
  // Esc and Enter also end a word in an input method.
  if (event.isComposing) return;
  if (card && event.key === "Escape") return card.focus({ preventScroll: true });
  if (card && event.key === "Enter" && (event.ctrlKey || event.metaKey)) return press(card, "note");
  const key = shortcut(event);
  const action = key && actionOf(key, card, event.target);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || key === "j" || key === "k") action();
});
document.getElementById("show-keys")?.addEventListener("click", () => help.showModal());
