"use strict";
// Text from the model enters the page only as text nodes, through `make`.

const ROWS_AT_ONCE = 200;
const CONTEXT = 2;
const NEARBY = 60;

const byId = (id) => document.getElementById(id);
const content = JSON.parse(byId("content").textContent);
const lines = content.lines.map(([depth, head, operator, rest, type, module, source, name]) => (
  { depth, head, operator, rest, type, module, source, name }
));
const stages = content.stages.map(([name, numbers]) => ({ name, lines: numbers.map((n) => lines[n]) }));
const STRUCTURE = ["func", "func.return"];
const ops = stages[content.before].lines.filter((line) => !STRUCTURE.includes(line.operator));
const nodes = content.nodes.map((number) => lines[number]);

// The modules inside one follow it, up to its `last`.
const modules = content.modules.map(([parent, kind, attribute, path], index) => (
  { index, last: index, parent, kind, attribute, path, count: 0, children: [], open: parent < 0 }
));
const lineage = (index) => (index < 0 ? [] : [...lineage(modules[index].parent), modules[index]]);
for (const module of modules) {
  modules[module.parent]?.children.push(module);
  for (const outer of lineage(module.index)) outer.last = module.index;
}
for (const module of modules) module.open ||= module.last - module.index > modules.length / 2;
for (const line of nodes.length ? nodes : ops) for (const outer of lineage(line.module)) outer.count++;

const state = { module: modules[0], stage: null, linked: null };
const isChosen = (line) => line.module >= state.module.index && line.module <= state.module.last;
const labelOf = (module) => module.path || module.kind;

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

function button(className, action, ...children) {
  return Object.assign(make("button", className, ...children), { onclick: action });
}

// Draws a long list piece by piece, but at least up to the item `needed`.
function fill(box, items, draw, empty, needed = 0) {
  const show = (start, end) => {
    box.append(...items.slice(start, end).flatMap((item, i) => draw(item, items[start + i - 1])));
    if (end >= items.length) return;
    const more = button("more", () => {
      more.remove();
      show(end, end + 5 * ROWS_AT_ONCE);
    }, `Show more (${items.length - end} left)`);
    box.append(more);
  };
  box.replaceChildren(items.length ? "" : make("div", "note", empty));
  show(0, ROWS_AT_ONCE + Math.max(needed, 0));
}

// The address holds the choice, so that Back and links work.
function go(module, stage) {
  const address = new URLSearchParams({ module: module.path });
  if (modules.find((each) => each.path === module.path) !== module) address.set("index", module.index);
  if (stage !== null) address.set("pass", stage);
  location.hash = address;
  follow();
}

function follow() {
  const address = new URLSearchParams(location.hash.slice(1));
  state.address = location.hash;
  state.module = modules[address.get("index")] ?? modules.find((x) => x.path === address.get("module")) ?? modules[0];
  state.stage = stages[Number(address.get("pass") ?? NaN)] ? Number(address.get("pass")) : null;
  state.linked = null;
  for (const outer of lineage(state.module.index)) outer.open = true;
  drawTree();
  drawMain();
}

function drawTree() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length) return drawHits(words);
  const visible = (module) => [module, ...(module.open ? module.children.flatMap(visible) : [])];
  const shown = modules.filter((module) => module.parent < 0).flatMap(visible);
  fill(byId("tree"), shown, moduleRow, "", shown.indexOf(state.module));
}

function moduleRow(module) {
  const toggle = button("toggle", () => {
    module.open = !module.open;
    drawTree();
  }, module.open ? "▾" : "▸");
  toggle.setAttribute("aria-expanded", module.open);
  const title = [module.attribute, " ", make("span", module.attribute ? "dim" : "", module.kind)];
  const row = make("div", module === state.module ? "module chosen" : "module",
    module.children.length ? toggle : make("span", "toggle"),
    button("label", () => go(module, state.stage), ...title),
    make("span", "count", module.count || ""));
  row.title = `${labelOf(module)}: ${module.count} ${nodes.length ? "ONNX nodes" : "ops"}`;
  row.style.paddingLeft = `${12 * lineage(module.index).length - 6}px`;
  return row;
}

function drawHits(words) {
  const has = (...texts) => words.every((word) => texts.join(" ").toLowerCase().includes(word));
  const hits = modules.filter((x) => has(x.path, x.kind)).map((module) => ({ module, text: module.kind }));
  for (const line of [...nodes, ...ops]) {
    if (has(line.name, line.operator, line.rest, ...(content.sources[line.source] ?? []))) {
      hits.push({ module: modules[line.module], line, text: line.name || line.operator });
    }
  }
  fill(byId("tree"), hits, ({ module, line, text }) => button("hit", () => {
    go(module, line ? null : state.stage);
    if (line) link(line);
  }, labelOf(module), make("span", "caption", text)), "Nothing matches.");
}

function drawMain() {
  const steps = lineage(state.module.index).flatMap((module) => [
    module.parent < 0 ? "" : make("span", "dim", " / "),
    button("", () => go(module, state.stage), module.attribute || module.kind),
  ]);
  byId("path").replaceChildren(...steps, make("span", "dim", state.module.attribute && `\u2003${state.module.kind}`));
  for (const [name, shown] of [["lowering", state.stage === null], ["passes", state.stage !== null]]) {
    byId(name).hidden = !shown;
    byId(`show-${name}`).className = shown ? "chosen" : "";
  }
  if (state.stage === null) drawLowering();
  else drawPasses();
}

// A weight of the op's own module goes by its name there.
function shortened(line) {
  const path = modules[line.module].path;
  return path ? line.rest.replaceAll(`(${path}.`, "(").replaceAll(` ${path}.`, " ") : line.rest;
}

function groupRow(module) {
  const below = module.path.slice(state.module.path.length).replace(/^\./, "");
  return make("div", "group", below, below && " ", make("span", "dim", module.kind));
}

function lineRow(line, className) {
  const row = make("div", `row ${className}`,
    make("span", "dim", line.head && `${line.head} = `), make("span", "operator", line.operator), shortened(line),
    make("span", "type", line.type && ` : ${line.type}`), make("span", "caption", line.name));
  row.style.paddingLeft = `${14 * Math.max(line.depth, 1)}px`;
  return row;
}

// Rows are linked if they come from one source line, in one module unless the line itself was chosen.
function isLinked(line) {
  const linked = state.linked;
  return Boolean(linked) && line.source === linked.source && (linked.module ?? line.module) === line.module;
}

function link(target) {
  state.linked = target;
  drawLowering();
  for (const id of ["sources", "ops", "nodes"]) byId(id).querySelector(".linked")?.scrollIntoView({ block: "nearest" });
}

function linkOnClick(row, target) {
  return Object.assign(row, { onclick: () => getSelection().isCollapsed && link(target) });
}

function sourceRow(source) {
  const [place, text] = content.sources[source];
  const row = make("div", state.linked?.source === source ? "row linked" : "row",
    make("span", "caption", place.split(/[\\/]/).pop()), text ?? make("span", "dim", "(the text is not available)"));
  row.title = place;
  return linkOnClick(row, { source });
}

function drawLowering() {
  const panes = { ops: ops.filter(isChosen), nodes: nodes.filter(isChosen) };
  const sources = [...new Set([...panes.ops, ...panes.nodes].map((line) => line.source))].filter((n) => n >= 0);
  const dialect = ["caffe2", "aten", "onnx"].find((name) => ops.some((x) => x.operator.startsWith(`${name}.`)));
  byId("sources-title").textContent = `Source lines (${sources.length})`;
  byId("ops-title").textContent = `${dialect ?? "aten"} ops (${panes.ops.length})`;
  byId("nodes-title").textContent = `ONNX nodes (${panes.nodes.length})`;
  fill(byId("sources"), sources, sourceRow, "The file records none.", sources.indexOf(state.linked?.source));
  const draw = (line, previous) => [
    line.module === (previous?.module ?? state.module.index) ? "" : groupRow(modules[line.module]),
    linkOnClick(lineRow(line, isLinked(line) ? "linked" : ""), line),
  ];
  const empty = content.error ? "The conversion stops before this." : "None: folded away, or fused into a neighbour.";
  for (const [id, shown] of Object.entries(panes)) fill(byId(id), shown, draw, empty, shown.findIndex(isLinked));
}

// A line that a pass has left alone is the same object before and after it.
function changes(stage) {
  const before = stages[stage - 1]?.lines.filter(isChosen) ?? [];
  const after = stages[stage].lines.filter(isChosen);
  const positions = new Map(before.map((line, index) => [line, index]));
  const kept = new Set(after);
  const rows = [];
  let next = 0;
  const removeUpTo = (end) => {
    for (; next < end; next++) if (!kept.has(before[next])) rows.push({ line: before[next], kind: "removed" });
  };
  // A new line follows the nearby removed ones of its module and source line, which it probably replaces.
  const endOfReplaced = (line) => {
    const isGone = (index) => index < before.length && !kept.has(before[index]);
    const isKin = (other) => other.module === line.module && other.source === line.source;
    let end = next;
    if (rows.at(-1)?.kind === "added" && isKin(rows.at(-1).line)) return next;
    while (isGone(end) && !isKin(before[end]) && end < next + NEARBY) end++;
    if (!isGone(end) || !isKin(before[end])) return next;
    while (isGone(end) && isKin(before[end])) end++;
    return end;
  };
  for (const line of after) {
    removeUpTo(positions.has(line) ? positions.get(line) + 1 : endOfReplaced(line));
    rows.push({ line, kind: positions.has(line) ? "" : "added" });
  }
  removeUpTo(before.length);
  return rows;
}

function withoutFarContext(rows) {
  const shown = [];
  rows.forEach((row, index) => {
    if (rows.slice(Math.max(index - CONTEXT, 0), index + CONTEXT + 1).some((near) => near.kind)) shown.push(row);
    else if (shown.at(-1)?.skipped) shown.at(-1).skipped++;
    else shown.push({ skipped: 1 });
  });
  return shown;
}

function drawPasses() {
  const all = stages.map((_, stage) => changes(stage));
  fill(byId("stages"), [...stages.keys()], (stage) => {
    const [added, removed] = ["added", "removed"].map((kind) => all[stage].filter((row) => row.kind === kind).length);
    return button(stage === state.stage ? "stage chosen" : "stage", () => go(state.module, stage),
      make("span", added + removed ? "" : "dim", stages[stage].name),
      make("span", "plus", added ? `+${added}` : ""), make("span", "minus", removed ? `−${removed}` : ""));
  });
  const rows = all[state.stage];
  const changed = rows.some((row) => row.kind);
  byId("diff-title").textContent = stages[state.stage].name + (changed ? "" : " changes nothing here");
  fill(byId("diff"), changed ? withoutFarContext(rows) : rows, (row) => (
    row.skipped ? make("div", "note", `${row.skipped} unchanged`) : lineRow(row.line, row.kind)
  ), "This module has no ops at this point.");
}

document.title = `${content.title} · torchdown`;
byId("title").textContent = content.title;
Object.assign(byId("error"), { textContent: content.error, hidden: !content.error });
byId("search").oninput = drawTree;
byId("search").onkeydown = (event) => event.key === "Enter" && byId("tree").querySelector(".hit")?.click();
byId("show-lowering").onclick = () => go(state.module, null);
byId("show-passes").onclick = () => go(state.module, state.stage ?? Math.min(content.before + 1, stages.length - 1));
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").focus();
  }
});
addEventListener("hashchange", () => location.hash !== state.address && follow());
byId("search").value = new URLSearchParams(location.hash.slice(1)).get("search") ?? "";
follow();
byId("tree").querySelector(".chosen")?.scrollIntoView({ block: "nearest" });
