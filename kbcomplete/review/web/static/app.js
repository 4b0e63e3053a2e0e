// Runs the page: which view is on screen, what its keys do, and what has been saved.

import { drawCard } from "./card.js";
import { Checklist } from "./checklist.js";
import { Lost, Refusal, call, logIn } from "./connection.js";
import { ask, element, one, say } from "./dom.js";
import { drawHistory, drawProgress } from "./tables.js";

const RETRY_MS = 2000;
const TYPING = "header input, dialog[open]";
const NUMBERS = ["min_confidence", "max_confidence", "limit"];

// What the server last said: the cards that come next, the counts and the filters.
let queue = { cards: [], filters: {} };
// What stays the same while the server runs, such as the relations' wordings.
let about = null;
// The card on screen. Only the reviewer's own action replaces it, never a late answer.
let shown = null;
let edit = {};
// The keys whose decisions are on their way to the server.
const unsaved = new Set();
// The keys that work in the current view, each with its label and its action.
let keys = {};
let isOnCards = true;
let isLost = false;
let checklist = null;

// Views

function offer(actions) {
  keys = { ...actions };
  // An object lists digits first. Their labels change with each card, and would move the others.
  const isDigit = ([key]) => /\d/.test(key);
  const labelled = Object.entries(keys).filter(([, [label]]) => label).sort((a, b) => isDigit(a) - isDigit(b));
  const buttons = labelled.map(([key, [label]]) => button(element("button", {}, label), key));
  one("#actions").replaceChildren(...buttons);
  if (!document.activeElement.closest(TYPING)) one("main").focus();
  if (about.is_blind) return;
  keys["/"] = [null, () => one("#search input").focus()];
  Object.assign(keys, { f: [null, askForFilters], p: [null, showProgress], i: [null, showHistory] });
}

function button(made, key) {
  made.dataset.key = key;
  made.prepend(element("kbd", {}, { Escape: "Esc", Backspace: "⌫" }[key] ?? key), " ");
  // The second click of a double click would decide a card that nobody has read.
  made.onclick = (event) => event.detail < 2 && press(key);
  return made;
}

function showCard(card = queue.cards.find(({ key }) => !unsaved.has(key)), remark = "") {
  if (card?.key !== shown?.key) edit = {};
  [shown, isOnCards, checklist] = [card, true, null];
  const isPending = card?.status === "pending";
  const nothing = unsaved.size ? "Loading…" : "Nothing here is left to review.";
  one("main").replaceChildren(card ? drawCard(card, edit, about.wordings, remark) : element("h2", {}, nothing));
  one("main").scrollTop = 0;
  offer({
    ...(isPending && decidingKeys()),
    ...(card && !isPending && { s: ["Back to the queue", () => showCard()] }),
    u: ["Undo", () => step("undo")],
    y: ["Redo", () => step("redo")],
    ...(isPending && correctingKeys()),
    ...(card && !about.is_blind && checklistKeys()),
  });
}

const decidingKeys = () => ({
  a: ["Accept", () => decide("accepted")],
  r: ["Reject", () => decide("rejected")],
  t: ["True but redundant", () => decide("redundant")],
  s: ["Skip", () => decide("skipped")],
});

function correctingKeys() {
  const [head, relation, tail] = edit.fact ?? shown.fact;
  const field = (name) => () =>
    ask(one("#correction"), { head, relation, tail, note: edit.note }, name, async (form) => {
      const typed = ["head", "relation", "tail"].map((part) => form.get(part));
      const [fact] = await call("edit", { marks: [[shown.key, "accepted", null, typed]] });
      change(fact, form.get("note").trim());
    });
  return {
    h: ["Head", field("head")],
    c: ["Relation", field("relation")],
    l: ["Tail", field("tail")],
    d: ["Direction", () => change([tail, relation, head], edit.note)],
    n: ["Note", field("note")],
    Escape: [null, () => change(shown.fact)],
  };
}

function change(fact, note) {
  edit = { fact: fact.every((part, place) => part === shown.fact[place]) ? null : fact, note };
  showCard(shown);
}

function checklistKeys() {
  const [head, relation, tail] = shown.fact;
  const alike = `… ${about.wordings[relation]} ${tail}`;
  return {
    1: [`All on “${head}”`, () => showChecklist(`About “${head}”`, { concept: head })],
    2: [`All on “${tail}”`, () => showChecklist(`About “${tail}”`, { concept: tail })],
    3: [`All “${alike}”`, () => showChecklist(alike, { relations: [relation], tail })],
  };
}

async function showChecklist(title, filters, found) {
  keys = {};
  found ??= await call("checklist", { filters });
  if (!found.cards.length) return showCard();
  [checklist, isOnCards] = [new Checklist(title, filters, found, about.wordings), false];
  offer({
    a: ["Accept", () => checklist.mark("accepted")],
    r: ["Reject", () => checklist.mark("rejected")],
    t: ["True but redundant", () => checklist.mark("redundant")],
    s: ["Leave", () => checklist.mark(undefined)],
    A: ["Accept the unmarked", () => checklist.markTheRest("accepted")],
    R: ["Reject the unmarked", () => checklist.markTheRest("rejected")],
    Enter: ["Save the marked, and go on", saveChecklist],
    u: ["Undo", () => step("undo")],
    Escape: ["Back", () => showCard()],
    ArrowDown: [null, () => checklist.move(1)],
    ArrowUp: [null, () => checklist.move(-1)],
  });
  checklist.draw();
}

async function showTable(draw) {
  [keys, isOnCards, checklist] = [{}, false, null];
  one("main").replaceChildren(...(await draw()));
  offer({ Escape: ["Back", () => showCard()] });
}

const showProgress = () => showTable(async () => drawProgress(await call("progress")));

const showHistory = () =>
  showTable(async () => drawHistory(await call("history"), about.wordings, one("#reviewer").value, takeBack));

// Steps

// The next card shows at once. The decision counts as saved only when the server says so.
async function decide(action) {
  const { key, fact } = shown;
  const mark = [key, action, edit.note || null, edit.fact ?? null];
  unsaved.add(key);
  say(`Saving: ${fact.join(" ")}`, "waiting");
  showCard();
  try {
    update(await call("decide", { marks: [mark] }));
  } finally {
    unsaved.delete(key);
  }
  if (isOnCards && !shown) showCard();
}

async function saveChecklist() {
  const { title, filters, marks, later, hasMore } = checklist;
  keys = {};
  if (marks.length) {
    say(`Saving ${marks.length} decisions`, "waiting");
    update(await call("decide", { marks }));
  }
  await showChecklist(title, filters, later.length || !hasMore ? { cards: later, has_more: hasMore } : null);
}

// No key works until the answer has come, as the card on screen is about to change.
async function step(route, fields) {
  keys = {};
  update(await call(route, fields));
  showCard();
}

const takeBack = (key) =>
  attempt(async () => {
    update(await call("take_back", { text: key }));
    await showHistory();
  });

function update(answer) {
  queue = answer;
  const done = Object.entries(answer.tally).map(([action, count]) => ` · ${count} ${action}`);
  one("#tally").textContent = `${answer.left} to go${done.join("")}`;
  const set = Object.entries(answer.filters).filter(([, value]) => value !== null);
  const clear = element("button", { onclick: () => attempt(() => step("narrow")) }, "Show all");
  const named = set.map(([name, value]) => `${name.replace("_", " ")}: ${value}`).join(" · ");
  one("#narrowed").replaceChildren(`Only ${named} `, clear);
  one("#narrowed").hidden = !set.length;
  if (answer.conflict) warn(answer.conflict);
  say(answer.said ?? "", "saved");
}

function askForFilters() {
  ask(one("#filters"), queue.filters, "relations", async (form) => {
    const filled = [...form].filter(([, value]) => value.trim());
    const filters = Object.fromEntries(filled.map(([name, value]) => [name, NUMBERS.includes(name) ? +value : value]));
    if (filters.relations) filters.relations = form.getAll("relations");
    update(await call("narrow", { filters }));
    showCard();
  });
}

// Shows the candidate whose key is in the text, and says whether there is one.
async function find(text) {
  const before = keys;
  keys = {};
  const { card, decision } = await call("find", { text });
  keys = before;
  if (!card) return false;
  const by = decision ? ` by ${decision.reviewer}` : "";
  showCard(card, card.status === "pending" ? "" : `This one is ${card.status}${by} already.`);
  return true;
}

async function findOrSay(text) {
  if (!(await find(text))) warn("No candidate has a key like that.");
}

// Trouble

// A warning stays until the next key press, however many answers come after it.
function warn(text) {
  Object.assign(one("#trouble"), { textContent: text, hidden: !text });
  checklist?.draw();
}

async function attempt(action) {
  try {
    await action();
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof Lost)) throw error;
    if (isLost) return;
    const wasSaving = one("#status").className === "waiting";
    say("");
    if (error instanceof Lost) return reconnect(error, wasSaving);
    showCard();
    warn(error.message);
  }
}

// Nothing can be decided until the server answers again, and then it says what is still pending.
async function reconnect(error, wasSaving) {
  [isLost, keys, checklist, shown] = [true, {}, null, null];
  const doubt = wasSaving ? " Your last decisions may not be saved: those that are not will come again." : "";
  one("main").replaceChildren();
  one("#actions").replaceChildren();
  for (;;) {
    warn(`${error.message}${doubt}`);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    try {
      await start();
      break;
    } catch (again) {
      error = again;
    }
  }
  isLost = false;
  warn(`Connected again.${doubt}`);
}

// Input

function press(key) {
  if (isLost || !keys[key]) return false;
  const [, action] = keys[key];
  warn("");
  attempt(action);
  return true;
}

const isTyping = (event) => event.target.closest?.(TYPING);

document.onkeydown = (event) => {
  if (event.key === "Escape" && event.target.closest("header")) return event.target.blur();
  if (isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Enter" && event.target.closest("button:focus-visible")) return;
  // A key that is held down would run through cards that nobody has read.
  if (event.repeat && !event.key.startsWith("Arrow")) return;
  const letter = event.key.length === 1 && !event.shiftKey ? event.key.toLowerCase() : event.key;
  if (press(letter)) event.preventDefault();
};

document.onpaste = (event) => {
  if (isTyping(event) || isLost || about.is_blind) return;
  const text = event.clipboardData.getData("text");
  attempt(() => findOrSay(text));
};

one("#search").onsubmit = (event) => {
  event.preventDefault();
  const input = one("#search input");
  const text = input.value.trim();
  input.value = "";
  input.blur();
  attempt(async () => (await find(text)) || step("narrow", { filters: { ...queue.filters, search: text || null } }));
};

one("#reviewer").onchange = ({ target }) => {
  localStorage.reviewer = target.value.trim();
  target.blur();
  if (!localStorage.reviewer) attempt(start);
};

one("#finish").onclick = () =>
  attempt(async () => {
    await call("finish");
    [isLost, checklist] = [true, null];
    one("main").replaceChildren(element("h2", {}, "Finished. The command in your terminal has the summary."));
    one("#actions").replaceChildren();
  });

window.onresize = () => checklist?.draw();
window.onhashchange = () => attempt(open);
window.onbeforeunload = (event) => void (unsaved.size && event.preventDefault());

async function start() {
  about = await call("start");
  document.body.classList.toggle("blind", about.is_blind);
  one("h1").textContent = about.is_blind ? "kbc audit" : "kbc review";
  one("#reviewer").value = about.reviewer;
  for (const name of ["relation", "relations"]) {
    one(`[name=${name}]`).replaceChildren(...Object.keys(about.wordings).sort().map((text) => new Option(text)));
  }
  const runs = about.runs.map(([id, files]) => new Option(`${id} ${files.join(", ")}`, id));
  one("[name=run]").replaceChildren(new Option("any", ""), ...runs);
  update(about);
  showCard();
}

// An address may end in a candidate's key, as the links in Neo4j Browser do.
async function open() {
  await logIn();
  await start();
  const { hash } = location;
  history.replaceState(null, "", "/");
  if (hash) await findOrSay(hash);
}

for (const made of document.querySelectorAll("nav [data-key]")) button(made, made.dataset.key);
attempt(open);
