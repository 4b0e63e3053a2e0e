// Draws the review's progress and its history.

import { sentence } from "./card.js";
import { element, table } from "./dom.js";

export function drawProgress(groups) {
  const rows = groups.map((group) => [
    group.by === "confidence" ? `confidence ${group.group}` : group.group,
    ...["pending", "accepted", "rejected", "redundant"].map((name) => group[name].toLocaleString("en")),
    group.acceptance === null ? "" : `${Math.round(100 * group.acceptance)}%`,
  ]);
  const titles = ["candidates", "pending", "accepted", "rejected", "redundant", "acceptance"];
  return [element("h2", {}, "Progress"), table(titles, rows)];
}

// The reviewer's own decisions that still stand have a button, which calls `takeBack` with the key.
export function drawHistory(decisions, wordings, reviewer, takeBack) {
  const settled = new Set();
  const rows = decisions.map(({ key, head, relation, tail, ...decision }) => {
    const stands = !decision.undone_by && !settled.has(key);
    if (stands) settled.add(key);
    const onclick = (event) => event.detail < 2 && takeBack(key);
    const button = stands && decision.reviewer === reviewer && element("button", { onclick }, "Take back");
    return [
      sentence([head, relation, tail], wordings),
      decision.status,
      decision.reviewer,
      new Date(decision.at).toLocaleString(),
      decision.note,
      decision.undone_by ? `undone by ${decision.undone_by}` : button,
    ];
  });
  return [element("h2", {}, "History"), table(["fact", "decision", "by", "at", "note", ""], rows)];
}
