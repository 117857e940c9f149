// The search. A hit is a module, or a line with its module. The closer a name fits, the earlier its hit.

let searchable;

function entries() {
  const entry = (module, line, name, ...texts) => (
    { module, line, name, lowerName: name.toLowerCase(), text: [name, ...texts].join(" ").toLowerCase() }
  );
  return (searchable ??= [
    ...modules.map((module) => entry(module, undefined, module.path, module.kind)),
    ...[...nodes, ...ops, ...droppedOps].map((line) => entry(
      line.module, line, line.name, line.operator, line.rest, line.aliases, line.source?.place, line.source?.text,
    )),
  ]);
}

function search(query) {
  const wanted = query.trim().replace(/^(['"`])(.+)\1$/, "$2");
  const lower = wanted.toLowerCase();
  const words = lower.split(/\s+/);
  const tests = [
    (hit) => hit.name === wanted,
    (hit) => hit.lowerName === lower || hit.line?.aliases.split(" ").includes(wanted),
    (hit) => hit.lowerName.endsWith(lower),
    (hit) => hit.lowerName.includes(lower),
    (hit) => (hit.line?.operator ?? hit.module.kind).toLowerCase().includes(lower),
    () => true,
  ];
  const ranks = tests.map(() => []);
  for (const hit of entries()) {
    if (words.every((word) => hit.text.includes(word))) ranks[tests.findIndex((test) => test(hit))].push(hit);
  }
  return ranks.some((rank) => rank.length) ? ranks.flat() : nodesNamedIn(wanted);
}

// For a runtime's whole message, and for the names that it derives: `/fc/Gemm_output_0`, `_inlfunc_Block_/Add`.
function nodesNamedIn(message) {
  const isNamed = (name) => {
    const pieces = message.split(name);
    return pieces.some((after, i) => i > 0 && !/[a-z\d]$/i.test(pieces[i - 1]) && !/^_?\d|^[a-z]/i.test(after));
  };
  return entries().filter((hit) => hit.line?.name && message.includes(hit.name) && isNamed(hit.name))
    .sort((a, b) => b.name.length - a.name.length);
}
