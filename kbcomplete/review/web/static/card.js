// Draws one candidate: its fact as a sentence, its evidence, and what the graph says.

import { element, shape } from "./dom.js";

const WIDTH = 420;
const ROW = 46;

export const spans = (pieces) =>
  pieces.map(([text, end]) => (end ? element("mark", { className: end }, text) : text));

export const sentence = ([head, relation, tail], wordings) =>
  spans([[head, "head"], [` ${wordings[relation]} `], [tail, "tail"]]);

// `edit` has the reviewer's correction and note, if any.
export function drawCard(card, edit, wordings, remark) {
  const quotes = card.evidence.map(([pieces, source]) =>
    element("li", {}, spans(pieces), source && element("small", {}, source)),
  );
  const known = card.known.map((pieces) => element("li", {}, spans(pieces)));
  const isSilent = !known.length && !card.paths.length;
  const made = element(
    "article",
    {},
    element("h2", {}, sentence(edit.fact ?? card.fact, wordings)),
    element("p", { className: "details" }, [...card.details, card.key].join(" · ")),
    edit.fact && element("p", { className: "remark" }, "In place of: ", sentence(card.fact, wordings)),
    edit.note && element("p", { className: "remark" }, `Note: ${edit.note}`),
    remark && element("p", { className: "remark" }, remark),
    element("section", {}, element("h3", {}, "Evidence"), element("ul", { className: "evidence" }, quotes)),
    element(
      "section",
      {},
      element("h3", {}, "The graph says"),
      card.paths.length > 0 && drawPaths(card),
      isSilent ? element("p", {}, "Nothing.") : element("ul", {}, known),
    ),
  );
  made.dataset.key = card.key;
  return made;
}

// The head and the tail are joined by the candidate at the top, and by a path in each row below.
function drawPaths({ fact: [head, relation, tail], paths }) {
  const label = (x, y, text, kind, anchor = "middle") =>
    shape("text", { x, y, class: kind, "text-anchor": anchor }, text);
  const parts = [
    shape("path", { d: `M6 34 H${WIDTH - 6}`, class: "candidate" }),
    label(0, 16, head, "head", "start"),
    label(WIDTH, 16, tail, "tail", "end"),
    label(WIDTH / 2, 30, `${relation} ? →`, "relation"),
  ];
  paths.forEach((facts, row) => {
    const y = 34 + ROW * (row + 1);
    parts.push(shape("path", { d: `M6 34 V${y} H${WIDTH - 6} V34` }));
    for (const [from, name, to] of facts) {
      const isLeft = from === head || to === head;
      const pointsRight = from === head || to === tail;
      const text = pointsRight ? `${name} →` : `← ${name}`;
      parts.push(label(isLeft ? 14 : WIDTH - 14, y - 6, text, "relation", isLeft ? "start" : "end"));
    }
    const middle = facts.flatMap(([from, , to]) => [from, to]).find((end) => end !== head && end !== tail);
    parts.push(shape("circle", { cx: WIDTH / 2, cy: y, r: 5 }), label(WIDTH / 2, y + 20, middle ?? "", ""));
  });
  parts.push(shape("circle", { cx: 6, cy: 34, r: 6, class: "head" }));
  parts.push(shape("circle", { cx: WIDTH - 6, cy: 34, r: 6, class: "tail" }));
  const spoken = paths.map((facts) => facts.map((fact) => fact.join(" ")).join(" and ")).join("; ");
  const viewBox = `0 0 ${WIDTH} ${60 + ROW * paths.length}`;
  return shape("svg", { viewBox, role: "img", "aria-label": `Paths: ${spoken}` }, ...parts);
}
