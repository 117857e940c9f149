// The choice, the ways to change it, and the keys of the whole page.

let choice; // See address.js.
let way; // That of the marked op. See history.js.
let shownAddress;

// Each choice is an entry for Back, except that typing replaces the current one.
function go(change, { isTyping = false } = {}) {
  choice = { ...choice, mistakes: [], ...change };
  if (isTyping) location.replace(addressOf(choice));
  else location.hash = addressOf(choice);
  shownAddress = location.hash;
  if (isTyping) drawSidebar();
  else draw();
}

const chooseModule = (module) => go({ module, op: undefined, source: undefined });

// An op that neither pane lists is shown in the pass that has dropped it.
function chooseOp(op) {
  const stage = op.written || op.line.name ? undefined : op.steps[0]?.stage;
  go({ module: op.line.module, stage, op, source: undefined });
}

function chooseStep(step, op) {
  const { module } = step.op.line;
  go({ module: contains(choice.module, module) ? choice.module : module, stage: step.stage, op, source: undefined });
}

function drawHeader() {
  const crumbs = lineage(choice.module).flatMap((module) => {
    const crumb = make("button", "link", module.attribute || module.kind);
    crumb.onclick = () => chooseModule(module);
    return [module.parent ? dim(" / ") : "", describe(crumb, { "aria-current": module === choice.module })];
  });
  const hadFocus = byId("path").contains(document.activeElement);
  byId("path").replaceChildren(...crumbs, dim(choice.module.attribute && `\u2003${choice.module.kind}`));
  if (hadFocus) crumbs.at(-1).focus();
  for (const [name, isShown] of [["lowering", !choice.stage], ["passes", Boolean(choice.stage)]]) {
    byId(name).hidden = !isShown;
    describe(byId(`show-${name}`), { "aria-pressed": isShown });
  }
  byId("mistakes").textContent = choice.mistakes.join(" ");
  document.title = [choice.module.path, content.title, "torchdown"].filter(Boolean).join(" · ");
}

function draw() {
  const focused = document.activeElement;
  way = choice.op ? wayOf(choice.op) : { steps: [], related: new Set() };
  way.sources = new Set([...way.related].map((op) => op.line.source));
  if (byId("search").value !== choice.query) byId("search").value = choice.query;
  drawHeader();
  drawWay(); // It takes room from the panes, which must know what is in view.
  if (choice.stage) drawPasses();
  else drawLowering();
  drawSidebar();
  if (focused !== document.body && !focused.offsetParent && !byId("path").contains(document.activeElement)) {
    [diffList, opList, nodeList, tree, hits].find((list) => list.box.offsetParent)?.box.focus();
  }
}

function follow() {
  shownAddress = location.hash;
  choice = choiceAt(location.hash);
  draw();
}

const type = (query) => go({ query }, { isTyping: true });

function pressInSearch(event) {
  const list = choice.query.trim() ? hits : tree;
  if (event.isComposing || !list.items.length) return;
  if (event.key === "ArrowDown") list.box.focus();
  else if (event.key === "Enter" && list === hits) hits.choose(hits.items[0]);
  else return;
  event.preventDefault();
}

function pressAnywhere(event) {
  if (event.ctrlKey || event.metaKey || event.isComposing) return;
  const box = byId("search");
  if (event.key === "/" && event.target !== box) {
    box.focus();
    box.select();
  } else if (event.key === "Escape" && choice.query && (event.target.closest("aside") || !(choice.op || choice.source))) {
    if (event.target === hits.box) box.focus();
    box.value = "";
    type("");
  } else if (event.key === "Escape" && (choice.op || choice.source)) {
    chooseModule(choice.module);
  } else return;
  event.preventDefault();
}

byId("title").textContent = content.title;
byId("error").hidden = !blockers.length;
byId("blockers-title").textContent = `The conversion stops: ${plural(blockers.length, "blocker")}`;
blockerList.show(blockers, "blockers");
byId("search").addEventListener("input", (event) => type(event.target.value));
byId("search").addEventListener("keydown", pressInSearch);
byId("show-lowering").addEventListener("click", () => go({ stage: undefined }));
byId("show-passes").addEventListener("click", () => {
  const changing = stages.slice(content.before + 1).find((stage) => {
    const { added, removed } = countChanges(choice.module, stage);
    return added + removed;
  });
  go({ stage: choice.stage ?? (choice.op && endOf(choice.op)?.stage) ?? changing ?? stages[content.before] });
});
byId("close-way").addEventListener("click", () => chooseModule(choice.module));
addEventListener("keydown", pressAnywhere);
addEventListener("hashchange", () => location.hash !== shownAddress && follow());
follow();
