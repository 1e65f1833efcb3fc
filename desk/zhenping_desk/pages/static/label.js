// One key for each review. A key that is held down, or pressed twice, answers only one.
import { shortcut } from "./asking.js";

// Nobody reads a review in less.
const READING_MS = 250;
const readyAt = performance.now() + READING_MS;

document.addEventListener("keydown", (event) => {
  const key = shortcut(event);
  const control = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
  if (control && !event.repeat) control.click();
});

const form = document.getElementById("labelling");
form?.addEventListener("submit", (event) => {
  if (performance.now() < readyAt) event.preventDefault();
});
form?.querySelector(".quoted").focus({ preventScroll: true });
