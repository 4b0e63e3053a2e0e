// Shows the candidates about one concept, or one relation and tail, to be decided together.

import { sentence, spans } from "./card.js";
import { element, one } from "./dom.js";

const CHOICES = { accepted: "accept", rejected: "reject", redundant: "redundant" };

// A row has room for one line of evidence, so that begins shortly before the first marked word.
function quote(pieces) {
  const shortened = ([text, end], place) => [place || end ? text : text.replace(/^.{8,}?\s(?=.{0,24}$)/, "… "), end];
  const title = pieces.map(([text]) => text).join("");
  return element("span", { className: "quote", title }, spans(pieces.length > 1 ? pieces.map(shortened) : pieces));
}

export class Checklist {
  #marks = new Map();
  #cursor = 0;
  // The cards whose rows fit on the screen. No other is ever decided.
  #shown = [];

  constructor(title, filters, { cards, has_more: hasMore }, wordings) {
    Object.assign(this, { title, filters, cards, hasMore, wordings });
  }

  get marks() {
    const marked = this.#shown.filter((card) => this.#marks.get(card.key));
    return marked.map((card) => [card.key, this.#marks.get(card.key), null, null]);
  }

  mark(action) {
    this.#marks.set(this.#shown[this.#cursor]?.key, action);
    this.move(1);
  }

  markTheRest(action) {
    for (const { key } of this.#shown) this.#marks.set(key, this.#marks.get(key) ?? action);
    this.draw();
  }

  move(step) {
    this.#cursor = Math.max(0, Math.min(this.#shown.length - 1, this.#cursor + step));
    this.draw();
  }

  // Returns the cards that are neither decided now nor on this screen.
  get later() {
    return this.cards.slice(this.#shown.length);
  }

  draw() {
    const main = one("main");
    const count = element("p", { className: "details" }, "Counting");
    const rows = this.cards.map((card, row) => this.#row(card, row));
    const list = element("ol", { className: "checklist" }, rows);
    main.replaceChildren(element("h2", {}, this.title), count, list);
    main.scrollTop = 0;
    const bottom = main.getBoundingClientRect().bottom - parseFloat(getComputedStyle(main).paddingBottom);
    const fitting = Math.max(1, rows.filter((row) => row.getBoundingClientRect().bottom <= bottom).length);
    for (const row of rows.slice(fitting)) row.remove();
    this.#shown = this.cards.slice(0, fitting);
    count.textContent = `${this.#shown.length} of ${this.cards.length}${this.hasMore ? "+" : ""} are here.`;
    if (this.#cursor >= fitting) this.move(0);
  }

  #row(card, row) {
    const chosen = this.#marks.get(card.key);
    const choice = ([action, label]) => {
      const onclick = () => {
        this.#cursor = row;
        this.mark(action === chosen ? undefined : action);
      };
      const ariaPressed = String(action === chosen);
      return element("button", { className: action, ariaPressed, tabIndex: -1, onclick }, label);
    };
    const made = element(
      "li",
      { ariaCurrent: String(row === this.#cursor) },
      element("b", {}, sentence(card.fact, this.wordings)),
      quote(card.evidence[0]?.[0] ?? []),
      element("span", { className: "choices" }, Object.entries(CHOICES).map(choice)),
    );
    made.dataset.key = card.key;
    return made;
  }
}
