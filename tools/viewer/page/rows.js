// How a line, a source line and a step look.

const DOUBTS = {
  outdated: "As saved with the model. The file has changed since.",
  newer: "The file is newer than the model, so this may not be the line that ran.",
  changed: "Not quoted: the file has changed since the model was saved.",
  missing: "The text is not available.",
};

const UNKNOWN_IF_CHANGED = "Quoted from the files as they are now. Whether they have changed is not known.";

const dim = (text) => make("span", "dim", text);
const caption = (text, kind = "") => (text ? make("span", `caption ${kind}`, text) : "");
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function lineRow(line, className, ...captions) {
  const row = make("div", `row ${className}`,
    dim(line.head && `${line.head} = `), make("span", "operator", line.operator), line.rest,
    make("span", "type", line.type && ` : ${line.type}`), caption(line.name, "name"), ...captions);
  row.style.paddingLeft = `${14 * Math.max(line.depth, 1)}px`;
  return row;
}

// The first of a run of rows from one module says which, as seen from the module `outer`.
function grouped(row, module, previous, outer) {
  const below = module.path.slice(outer.path.length).replace(/^\./, "");
  const heading = module === (previous ?? outer) ? "" : make("div", "group", below, below && " ", dim(module.kind));
  return make("div", "", heading, row);
}

function sourceRow(source, className) {
  const row = make("div", `row ${className}`, caption(shortPlace(source)), source.text && make("code", "", source.text),
    caption(DOUBTS[source.trust], source.trust === "missing" ? "" : "warning"));
  return Object.assign(row, { title: source.place });
}

function placeOf(module, source) {
  const kind = /^[\d.]+$/.test(module?.path) ? ` (${module.kind})` : ""; // A number alone says little.
  return [module && `in ${labelOf(module)}${kind}`, source && `at ${shortPlace(source)}`].filter(Boolean).join(" ");
}

// Names the heirs that lie on the way, and their module if it is another.
function stepRow(step, related) {
  const heirs = step.heirs.filter((heir) => related.has(heir)).map((heir) => heir.line);
  const elsewhere = heirs.find((line) => line.module !== step.op.line.module);
  return make("div", "step", make("span", "link", step.stage.name), make("span", "",
    `${step.op.line.operator} ${FATES[step.fate].long} `, [...new Set(heirs.map((line) => line.operator))].join(", "),
    dim(elsewhere ? ` in ${labelOf(elsewhere.module)}` : "")));
}
