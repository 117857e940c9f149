// The lists beside the tree. `choice`, `way` and the ways to change them are in page.js.

const isLinked = (line) => way.related.has(line.op) || (Boolean(choice.source) && line.source === choice.source);
const markOf = (line) => (line.op === choice.op ? "linked marked" : isLinked(line) ? "linked" : "");

// The marked row, or else the first that belongs with it.
function wantedAmong(someLines) {
  const marked = someLines.findIndex((line) => line.op === choice.op);
  return marked >= 0 ? marked : someLines.findIndex(isLinked);
}

function lineList(id) {
  return new List(id, {
    draw(line, previous) {
      const end = line.name || line.operator.startsWith("prim.") ? undefined : endOf(line.op);
      const row = lineRow(line, markOf(line), caption(end && `${FATES[end.fate].short} by ${end.stage.name}`, "link"));
      return selectedIf(line.op === choice.op, grouped(row, line.module, previous?.module, choice.module));
    },
    choose(line, target) {
      if (target.matches(".link")) chooseStep(endOf(line.op), line.op);
      else go({ op: line.op, source: undefined });
    },
  });
}

const [opList, nodeList] = [lineList("ops"), lineList("nodes")];
const sourceList = new List("sources", {
  draw(source) {
    const mark = source === choice.source ? "linked marked" : way.sources.has(source) ? "linked" : "";
    return selectedIf(source === choice.source, sourceRow(source, mark));
  },
  choose: (source) => go({ source, op: undefined }),
});

function drawPane(list, title, items, wanted, excuse, remark = "") {
  byId(`${list.box.id}-title`).textContent = title;
  byId(`${list.box.id}-note`).replaceChildren(...[items.length ? remark : excuse].flat().filter(Boolean));
  list.show(items, [choice.module.index, choice.stage?.index].join(), wanted);
}

// Names the pass that has taken the last of a module's ops.
function whereItWent(ownOps) {
  const last = ownOps.map((line) => endOf(line.op)).filter(Boolean).sort(byStage).at(-1);
  if (!last) return [content.error ? "The conversion stops before this." : "None."];
  const link = Object.assign(make("button", "link", last.stage.name), { onclick: () => chooseStep(last, last.op) });
  return [`None: ${FATES[last.fate].short} by `, link, "."];
}

const DIALECT = ["caffe2", "aten", "onnx"].find((name) => ops.some((x) => x.operator.startsWith(`${name}.`))) ?? "aten";

function drawLowering() {
  const [ownOps, ownNodes, dropped] = [ops, nodes, droppedOps].map((some) => within(choice.module, some));
  const blocked = blockers.filter((each) => each.module && contains(choice.module, each.module));
  const behind = [...(ownOps.length ? ownOps : dropped), ...ownNodes, ...blocked];
  const ownSources = [...new Set(behind.map((each) => each.source))].filter(Boolean);
  const own = ownSources.indexOf(choice.source ?? choice.op?.line.source);
  const wantedSource = own >= 0 ? own : ownSources.findIndex((source) => way.sources.has(source));
  const excuse = ownNodes.length ? ["None."] : whereItWent(content.error && ownOps.length ? [] : [...dropped, ...ownOps]);
  const remark = ownSources.some((source) => source.trust === "unknown") ? UNKNOWN_IF_CHANGED : "";
  drawPane(sourceList, `Source lines (${ownSources.length})`, ownSources, wantedSource, "The file records none.", remark);
  drawPane(opList, `${DIALECT} ops (${ownOps.length})`, ownOps, wantedAmong(ownOps), "None.");
  drawPane(nodeList, `ONNX nodes (${ownNodes.length})`, ownNodes, wantedAmong(ownNodes), excuse);
}

const stageList = new List("stages", {
  draw(stage) {
    const { added, removed } = countChanges(choice.module, stage);
    return selectedIf(stage === choice.stage, make("div", "stage", make("span", added + removed ? "" : "dim", stage.name),
      make("span", "plus", added ? `+${added}` : ""), make("span", "minus", removed ? `−${removed}` : "")));
  },
  choose: (stage) => go({ stage }),
});

const diffList = new List("diff", {
  draw: ({ line, kind, skipped }) => (skipped ? make("div", "note", `${skipped} unchanged`)
    : selectedIf(line.op === choice.op, lineRow(line, `${kind} ${markOf(line)}`))),
  choose: ({ line }) => line && go({ op: line.op, source: undefined }),
});

function drawPasses() {
  const { module, stage } = choice;
  stageList.show(stages, "stages", stage.index);
  const all = changes(module, stage);
  const hasChanges = all.some((row) => row.kind);
  const rows = hasChanges ? withoutFarContext(all, isLinked) : all;
  const wanted = [
    (row, index) => document.activeElement === diffList.box && index === diffList.cursor && row.line.op === choice.op,
    (row) => row.kind && row.line.op === choice.op,
    (row) => row.kind && isLinked(row.line),
    (row) => isLinked(row.line),
  ].map((test) => rows.findIndex((row, index) => row.line && test(row, index))).find((index) => index >= 0);
  const title = stage.name + (hasChanges ? "" : " changes nothing here");
  drawPane(diffList, title, rows, wanted, "This module has no ops at this point.");
}

// From the author's ops, by the passes, to the nodes.
const wayList = new List("way", {
  draw({ step, line, label }) {
    if (step) return selectedIf(step.stage === choice.stage, stepRow(step, way.related));
    return make("div", "step", make("span", "link", label),
      make("span", "", line.name || line.operator, dim(` ${placeOf(line.module, line.source)}`)));
  },
  choose: ({ step, line }) => (step ? chooseStep(step, choice.op) : chooseOp(line.op)),
});

function drawWay() {
  byId("history").hidden = !choice.op;
  if (!choice.op) return;
  const related = [...way.related].sort((a, b) => a.id - b.id);
  const written = related.filter((op) => op.written && op.written.operator !== "region");
  const steps = way.steps.filter((step) => step.stage.index > content.before || !step.heirs.length);
  const items = [
    ...written.map((op) => ({ line: op.written, label: "as written" })),
    ...steps.map((step) => ({ step })),
    ...related.filter((op) => op.line.name).map((op) => ({ line: op.line, label: "ONNX node" })),
  ];
  byId("way-title").textContent = `The way of ${choice.op.line.name || choice.op.line.operator}`;
  byId("way-note").textContent = items.length ? "" : "No record leads to it or from it.";
  wayList.show(items, choice.op);
}

const blockerList = new List("blockers", {
  draw: ({ message, module, source }, previous) => make("div", "blocker",
    message === previous?.message ? "" : make("div", "", message), caption(placeOf(module, source), "link")),
  choose({ operator, module, source }) {
    if (!module && !source) return;
    const here = ops.filter((line) => line.source === source && line.module === (module ?? line.module));
    const line = here.find((each) => each.operator === operator);
    go({ module: module ?? here[0]?.module ?? modules[0], stage: undefined, op: line?.op, source: line ? undefined : source });
  },
});
