// The tree of modules, and the hits that take its place during a search. `choice` and `go` are in page.js.

const opened = new Set(modules.filter((x) => !x.parent || x.last - x.index > modules.length / 2));
const roots = modules.filter((module) => !module.parent);
for (const siblings of [roots, ...modules.map((module) => module.children)]) {
  siblings.forEach((module, index) => Object.assign(module, { position: index + 1, siblings: siblings.length }));
}

const tree = new List("tree", {
  draw: moduleRow,
  choose(module, target) {
    if (target.matches(".toggle") && module.children.length) return setOpen(module, !opened.has(module));
    opened.add(module);
    chooseModule(module);
  },
  keys: {
    ArrowRight(module) {
      if (module.children.length) opened.has(module) ? tree.moveTo(tree.cursor + 1) : setOpen(module, true);
    },
    ArrowLeft(module) {
      if (module.children.length && opened.has(module)) setOpen(module, false);
      else if (module.parent) tree.moveTo(tree.items.indexOf(module.parent));
    },
  },
});

function moduleRow(module) {
  const isOpen = opened.has(module);
  const toggle = make("span", "toggle", module.children.length ? (isOpen ? "▾" : "▸") : "");
  const row = make("div", "module", describe(toggle, { "aria-hidden": true }),
    make("span", "label", module.attribute, " ", module.attribute ? dim(module.kind) : module.kind),
    make("span", "count", module.count || ""));
  const level = lineage(module).length;
  row.style.paddingLeft = `${12 * level - 6}px`;
  return describe(selectedIf(module === choice.module, row), {
    role: "treeitem",
    title: `${labelOf(module)}: ${plural(module.count, nodes.length ? "ONNX node" : "op")}`,
    "aria-level": level,
    "aria-posinset": module.position,
    "aria-setsize": module.siblings,
    ...(module.children.length ? { "aria-expanded": isOpen } : {}),
  });
}

function setOpen(module, isOpen) {
  opened[isOpen ? "add" : "delete"](module);
  drawTree(module);
}

function drawTree(wanted) {
  const visible = (module) => [module, ...(opened.has(module) ? module.children.flatMap(visible) : [])];
  const shown = roots.flatMap(visible);
  tree.show(shown, "modules", shown.indexOf(wanted));
}

const isChosenHit = ({ module, line }) => (line ? line.op === choice.op : module === choice.module && !choice.op);

const hits = new List("hits", {
  draw: (hit) => selectedIf(isChosenHit(hit), make("div", "hit",
    hit.name || hit.line?.operator || hit.module.kind,
    caption(hit.line ? placeOf(hit.module, hit.line.source) : hit.module.kind))),
  choose: ({ module, line }) => (line ? chooseOp(line.op) : chooseModule(module)),
});

function drawSidebar() {
  const query = choice.query.trim();
  const found = !query ? [] : query === hits.subject ? hits.items : search(query);
  const isNew = query !== hits.subject;
  byId("found").textContent = !query ? "" : found.length ? plural(found.length, "hit") : "Nothing matches.";
  for (const outer of lineage(choice.module.parent)) opened.add(outer);
  if (query) tree.show([], "nothing");
  const isOnCursor = found[hits.cursor] && isChosenHit(found[hits.cursor]);
  const isTyping = isNew && document.activeElement === byId("search");
  hits.show(found, query, isTyping || (isOnCursor && !isNew) ? -1 : found.findIndex(isChosenHit));
  if (!query) drawTree(choice.module);
}
