// What the scripts of the queue and of labelling share.
const NOTICE_MS = 7000;
const notice = document.getElementById("notice");
let noticeTimer;

export const unreachable = notice.dataset.unreachable;

export function tell(words) {
  notice.textContent = words;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (notice.textContent = ""), NOTICE_MS);
}

// Never throws. `page` is null if no answer came, or if the answer leads elsewhere.
export async function ask(address, options) {
  try {
    const signal = AbortSignal.timeout(30000);
    const response = await fetch(address, { redirect: "manual", signal, ...options });
    // The desk and a company's proxy both send a stranger on to a sign-in page.
    if (response.type === "opaqueredirect" || response.status === 401) {
      return { isSignedOut: true, page: null };
    }
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    return { ok: response.ok, page, refusal: page.querySelector("[role=alert]")?.textContent };
  } catch {
    return { page: null };
  }
}

// The key of a shortcut, or null while someone types. A Chinese input method hides `key`.
export function shortcut(event) {
  const isTyping = event.target.matches("textarea, select, input:not([type=radio], [type=checkbox])");
  const isChord = event.ctrlKey || event.metaKey || event.altKey;
  if (isTyping || isChord || document.querySelector("dialog[open]")) return null;
  const key = event.key === "Process" ? event.code.replace(/^(Key|Digit|Numpad)/, "") : event.key;
  return key.toLowerCase();
}
