// The way of an op through the passes. A step leads from an op to its heirs.

const FATES = {
  replaced: { long: "becomes", short: "replaced" },
  fused: { long: "is fused into", short: "fused" },
  merged: { long: "is merged with an equal", short: "merged" },
  extended: { long: "gets a new", short: "extended" },
  folded: { long: "is folded into a constant", short: "folded" },
  bypassed: { long: "is removed: its result is there already", short: "removed" },
  removed: { long: "is removed", short: "removed" },
};

for (const [id, stage, fate, heirs] of content.steps) {
  const step = { op: allOps[id], stage: stages[stage], fate, heirs: heirs.map((heir) => allOps[heir]) };
  step.op.steps.push(step);
  for (const heir of step.heirs) heir.origins.push(step);
}

// A Set visits what is added to it meanwhile.
function closure(first, following) {
  const found = new Set(first);
  for (const step of found) for (const next of following(step)) found.add(next);
  return [...found];
}

const stepsAfter = (op) => closure(op.steps, (step) => step.heirs.flatMap((heir) => heir.steps));
const stepsBefore = (op) => closure(op.origins, (step) => step.op.origins);
const byStage = (a, b) => a.stage.index - b.stage.index;

// The steps that lead to `op` and from it, and the ops on that way.
function wayOf(op) {
  const [before, after] = [stepsBefore(op), stepsAfter(op)];
  const related = new Set([...before.map((step) => step.op), op, ...after.flatMap((step) => step.heirs)]);
  return { steps: [...new Set([...before, ...after])].sort(byStage), related };
}

function survives(op) {
  const end = op.steps.find((step) => step.fate !== "extended");
  return !end || (end.fate === "replaced" && end.heirs.some(survives));
}

// The step that explains why an op has no node of its own.
function endOf(op) {
  if (survives(op)) return undefined;
  const steps = stepsAfter(op).filter((step) => step.fate !== "extended").sort(byStage);
  return steps.find((step) => step.fate === "fused") ?? steps.find((step) => step.fate === "merged") ?? steps.at(-1);
}

// Ops of the author's that went before those of the middle pane were listed, as a dropout does.
const droppedOps = (stages.find((stage) => stage.name === "inline" && stage.index < content.before)?.lines ?? [])
  .filter((line) => line.operator.startsWith("aten.") && !line.op.written && line.op.steps[0]?.heirs.length === 0);
