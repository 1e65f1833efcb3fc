// Every open page says when the desk, its database or its stream is in trouble, and when it is over.
const ASK_EVERY_MS = 4000;
const trouble = document.getElementById("trouble");

async function askForTrouble() {
  if (!document.hidden) {
    const words = await fetch("/trouble", { signal: AbortSignal.timeout(30000) })
      .then((answer) => (answer.ok ? answer.text() : Promise.reject()))
      .catch(() => trouble.dataset.unreachable);
    if (trouble.textContent !== words) trouble.textContent = words;
  }
  setTimeout(askForTrouble, ASK_EVERY_MS);
}
setTimeout(askForTrouble, ASK_EVERY_MS);

// On a phone the sections are one row that scrolls.
const current = document.querySelector(".top nav [aria-current]");
if (current) current.parentElement.scrollLeft = current.offsetLeft - innerWidth / 3;

// On a phone, filters that are not in use would push the list off the screen.
if (matchMedia("(max-width: 760px)").matches) {
  document.querySelector("#filtering[data-unused]")?.removeAttribute("open");
}
