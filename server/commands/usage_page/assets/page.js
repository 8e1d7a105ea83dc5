// Gets the key, and keeps <main> equal to what the command renders. It works out no number of its own.

const POLL_MILLISECONDS = 2000;
const LABELS = { live: "Live", ended: "Ended", locked: "Locked", troubled: "Not current" };

const main = document.querySelector("main");
const choices = new URLSearchParams(location.search);
let shown = "";
let timer;
let latestRequest = 0;

function ask(method, path, secret) {
  return fetch(path, { method, headers: { authorization: `Bearer ${encodeURIComponent(secret)}` } });
}

// sessionStorage outlasts a reload. Unlike a cookie, it belongs to this tab and this port alone.
async function tradeCode() {
  const code = location.hash.slice(1);
  if (!code) return;
  history.replaceState(null, "", location.pathname + location.search);
  const answer = await ask("POST", "/key", code);
  if (answer.ok) sessionStorage.setItem("key", await answer.text());
}

async function fetchView() {
  try {
    await tradeCode();
    const answer = await ask("GET", `/view?${choices}`, sessionStorage.getItem("key") ?? "");
    const state = answer.ok ? "live" : answer.status === 401 ? "locked" : "troubled";
    return { state, text: await answer.text() };
  } catch {
    return { state: "ended" };
  }
}

async function refresh() {
  clearTimeout(timer);
  const request = ++latestRequest;
  const { state, text } = await fetchView();
  if (request !== latestRequest) return;
  if (state === "live" && text !== shown) {
    patchChildren(main, new DOMParser().parseFromString(text, "text/html").body);
    shown = text;
  }
  if (state === "troubled") setText("trouble", text);
  setText("state", LABELS[state]);
  document.body.dataset.state = state;
  main.removeAttribute("aria-busy");
  // An ended page goes on asking, because a tunnel or a suspended command may come back.
  if (state !== "locked" && !document.hidden) timer = setTimeout(refresh, POLL_MILLISECONDS);
}

// Setting the same text again would have a screen reader repeat it.
function setText(id, text) {
  const element = document.getElementById(id);
  if (element.textContent !== text) element.textContent = text;
}

// Nodes are changed in place and never moved, so focus, selection, scrolling and open sections stay.
function patchChildren(parent, wanted) {
  const identity = (node) => `${node.nodeName}#${node.id ?? ""}`;
  const ids = new Set([...wanted.children].map((child) => child.id));
  for (const child of [...parent.children]) if (child.id && !ids.has(child.id)) child.remove();
  let current = parent.firstChild;
  for (const next of [...wanted.childNodes]) {
    const kept = next.id && [...parent.children].find((child) => child.id === next.id);
    while (kept && current && current !== kept) current = removeAndAdvance(current);
    if (current && identity(current) === identity(next)) {
      patch(current, next);
      current = current.nextSibling;
    } else {
      parent.insertBefore(next, current);
    }
  }
  while (current) current = removeAndAdvance(current);
}

function removeAndAdvance(node) {
  const following = node.nextSibling;
  node.remove();
  return following;
}

function patch(node, wanted) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.data !== wanted.data) node.data = wanted.data;
    return;
  }
  for (const name of node.getAttributeNames()) {
    if (name !== "open" && !wanted.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  patchChildren(node, wanted);
}

main.addEventListener("click", (event) => {
  const button = event.target.closest("button[name]");
  if (!button) return;
  choices.set(button.name, button.value);
  history.replaceState(null, "", `?${choices}`);
  main.setAttribute("aria-busy", "true");
  refresh();
});
document.addEventListener("visibilitychange", () => document.hidden || refresh());
addEventListener("hashchange", refresh);
refresh();
