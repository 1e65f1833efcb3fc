// An address holds only the filters that are set, so that it can be read and passed on.
for (const form of document.querySelectorAll("main form:not([method])")) {
  form.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) if (!value) formData.delete(name);
  });
}

document.addEventListener("click", ({ target }) => {
  const menu = document.querySelector(".menu[open]");
  if (menu && !menu.contains(target)) menu.open = false;
});

// A deleted review's words leave a page that is open.
const LOOK_EVERY_MS = 5000;

async function dropDeleted() {
  const shown = [...document.querySelectorAll("[data-review]")];
  if (shown.length && !document.hidden) {
    const body = JSON.stringify(shown.map(({ dataset }) => [dataset.review, dataset.shop]));
    const asked = { method: "POST", headers: { "Content-Type": "application/json" }, body };
    const { places = [], words } = await fetch("/reviews/gone", asked).then((answer) => answer.json()).catch(() => ({}));
    for (const node of places.map((at) => shown[at])) {
      // It keeps its height, so that nothing moves under the pointer.
      node.style.height = `${node.offsetHeight}px`;
      node.removeAttribute("data-review");
      node.classList.add("quiet");
      node.textContent = words;
    }
  }
  setTimeout(dropDeleted, LOOK_EVERY_MS);
}
setTimeout(dropDeleted, LOOK_EVERY_MS);
