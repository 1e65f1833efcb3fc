// Keeps the queue live, and takes steps without leaving the page. All else works without it.
const REFRESH_MS = 2000;
const NOTICE_MS = 8000;
const notice = document.getElementById("notice");
const pulse = document.getElementById("pulse");
let newestRequest = 0;
let pointedAt = -Infinity;
let noticeTimer;

async function load(address, options) {
  const response = await fetch(address, { signal: AbortSignal.timeout(30000), ...options });
  if (new URL(response.url).pathname === "/sign-in") location.reload();
  return [response.ok, new DOMParser().parseFromString(await response.text(), "text/html")];
}

function tell(words) {
  notice.textContent = words;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (notice.textContent = ""), NOTICE_MS);
}

const identity = (node) =>
  node.dataset.key ? `${node.dataset.state} ${node.dataset.key}` : node.outerHTML;
const noteIn = (node) => node?.querySelector("textarea");

// Children that did not change stay in place, and so keep the focus and a half-typed note.
function update(region, fresh) {
  const before = [...region.children];
  const focusAt = before.findIndex((node) => node.contains(document.activeElement));
  const known = new Map(before.map((node) => [identity(node), node]));
  const after = [...fresh.children].map((node) => {
    const kept = known.get(identity(node));
    kept?.querySelector("time")?.replaceWith(node.querySelector("time"));
    if (!kept && noteIn(node)) {
      const old = before.find((each) => each.dataset.key === node.dataset.key);
      noteIn(node).value = noteIn(old)?.value ?? "";
    }
    return kept ?? node;
  });
  before.filter((node) => !after.includes(node)).forEach((node) => node.remove());
  after.forEach((node, at) => {
    if (region.children[at] !== node) region.insertBefore(node, region.children[at] ?? null);
  });
  if (focusAt >= 0 && !region.contains(document.activeElement)) {
    const same = after.find((node) => node.dataset.key === before[focusAt].dataset.key);
    const next = same ?? after[Math.min(focusAt, after.length - 1)];
    // Never a button: a second Enter would act on an alert that nobody has read.
    next.tabIndex = next.matches("a") ? 0 : -1;
    ((same && noteIn(same)) || next).focus({ preventScroll: true });
  }
}

// A list that moved under the pointer would turn a click into a claim of the wrong alert.
const isAiming = () => performance.now() - pointedAt < REFRESH_MS;

async function refresh(mustWait) {
  const request = ++newestRequest;
  const [ok, page] = await load(location.href).catch(() => [false]);
  if (request !== newestRequest) return;
  showPulse(ok);
  if (!ok || mustWait()) return;
  for (const region of document.querySelectorAll("div[data-live]")) {
    const fresh = page.getElementById(region.id);
    if (fresh) update(region, fresh);
  }
}

function showPulse(ok) {
  if (!pulse) return;
  pulse.hidden = false;
  pulse.classList.toggle("offline", !ok);
  pulse.textContent = ok ? pulse.dataset.live : pulse.dataset.offline;
}

async function takeStep(event) {
  const form = event.target;
  if (!form.matches(".steps")) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  const body = new URLSearchParams(new FormData(form));
  body.set("step", event.submitter.value);
  form.ariaBusy = "true";
  const [ok, page] = await load(form.action, { method: "POST", body }).catch(() => [false]);
  const trouble = page?.querySelector("[role=alert]")?.textContent ?? notice.dataset.unreachable;
  tell(ok ? `✓ ${event.submitter.textContent}` : trouble);
  await refresh(() => false);
  form.ariaBusy = null;
}

async function keepLive() {
  if (!document.hidden && !document.querySelector("[aria-busy]")) await refresh(isAiming);
  setTimeout(keepLive, REFRESH_MS);
}

const tickets = document.getElementById("tickets");
if (tickets) {
  tickets.addEventListener("submit", takeStep);
  tickets.addEventListener("pointermove", () => (pointedAt = performance.now()));
  showPulse(true);
  setTimeout(keepLive, REFRESH_MS);
}
