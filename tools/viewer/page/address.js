// The address holds the whole choice, so that Back, reloading and links work.
// A choice is a module, a stage or none, the search, and at most one marked op or source line.

function addressOf({ module, stage, query, op, source }) {
  const address = new URLSearchParams({ module: module.path });
  if (modules.find((each) => each.path === module.path) !== module) address.set("index", module.index);
  if (stage) address.set("pass", stageNamed(stage.name) === stage ? stage.name : stage.index);
  if (op?.line.name && nodeNamed(op.line.name, module) === op) address.set("node", op.line.name);
  else if (op) address.set("op", op.id);
  if (source) address.set("source", source.place);
  if (query) address.set("search", query);
  return `#${address.toString().replaceAll("%2F", "/")}`;
}

const numbered = (items, text) => (/^\d+$/.test(text) ? items[Number(text)] : undefined);
const stageNamed = (name) => stages.find((stage) => stage.name === name);

// The calls of an outlined module share their nodes, and so the names.
function nodeNamed(name, module) {
  const named = nodes.filter((line) => line.name === name);
  return (named.find((line) => module && contains(module, line.module)) ?? named[0])?.op;
}

// What the model does not have is left out of the choice, and told in `mistakes`.
function choiceAt(hash) {
  const address = new URLSearchParams(hash.slice(1));
  const mistakes = [];
  const unread = new Set(address.keys());
  const read = (key, noun, find) => {
    const found = unread.delete(key) ? find(address.get(key)) : null;
    if (found === undefined) mistakes.push(`This model has no ${noun} “${address.get(key)}”.`);
    return found ?? undefined;
  };
  const named = read("module", "module", (path) => modules.find((each) => each.path === path));
  const module = read("index", "module number", (text) => numbered(modules, text)) ?? named;
  const stage = read("pass", "pass", (text) => numbered(stages, text) ?? stageNamed(text));
  const node = read("node", "node", (name) => nodeNamed(name, module));
  const op = read("op", "op", (text) => numbered(allOps, text)) ?? node;
  const source = read("source", "source line", (text) => sources.find((x) => [x.place, shortPlace(x)].includes(text)));
  const query = read("search", "", String) ?? "";
  for (const key of unread) mistakes.push(`The address has the unknown part “${key}”.`);
  const nearest = modules.findLast((each) => address.get("module")?.startsWith(`${each.path}.`));
  return { module: module ?? op?.line.module ?? nearest ?? modules[0], stage, query, op, source, mistakes };
}
