// The content that content.py has gathered, with objects in place of its numbers.

const content = JSON.parse(document.getElementById("content").textContent);

// The modules inside one follow it, up to its `last`.
const modules = content.modules.map(([, kind, attribute, path], index) => (
  { index, last: index, kind, attribute, path, count: 0, children: [] }
));
const lineage = (module) => (module ? [...lineage(module.parent), module] : []);
const contains = (outer, module) => module.index >= outer.index && module.index <= outer.last;
const labelOf = (module) => module.path || module.kind;
for (const module of modules) {
  module.parent = modules[content.modules[module.index][0]];
  module.parent?.children.push(module);
  for (const outer of lineage(module)) outer.last = module.index;
}

const sources = content.sources.map(([place, [trust, text]]) => ({ place, trust, text }));
const shortPlace = (source) => source.place.split(/[\\/]/).pop();

// An op has a line for each of its looks. `line` is the last, which has the name if the op becomes a node.
const allOps = [];
const lines = content.lines.map(([id, depth, head, operator, rest, type, module, source, name, aliases]) => {
  const op = (allOps[id] ??= { id, steps: [], origins: [] });
  op.line = { op, depth, head, operator, rest, type, module: modules[module], source: sources[source], name, aliases };
  return op.line;
});
const linesAt = (numbers) => numbers.map((number) => lines[number]);
const stages = content.stages.map(([name, numbers], index) => ({ index, name, lines: linesAt(numbers) }));

// The two ends of the conversion: the author's ops, and the nodes of the file.
const isStructure = (line) => line.operator === "func" || line.operator === "func.return";
const ops = stages[content.before].lines.filter((line) => !isStructure(line));
const nodes = linesAt(content.nodes);
for (const line of ops) line.op.written = line;
for (const line of nodes.length ? nodes : ops) for (let m = line.module; m; m = m.parent) m.count++;

const blockers = content.blockers.map(([message, operator, module, source]) => (
  { message, operator, module: modules[module], source: sources[source] }
));
