// What a pass changes in a module. A line that it has left alone is the same object before and after it.

const CONTEXT = 2;
const NEARBY = 60;

const within = (module, someLines) => someLines.filter((line) => contains(module, line.module));
const linesBefore = (stage) => stages[stage.index - 1]?.lines ?? [];

function countChanges(module, stage) {
  const missingFrom = (others, some) => {
    const present = new Set(others);
    return some.filter((line) => !present.has(line));
  };
  stage.added ??= missingFrom(linesBefore(stage), stage.lines);
  stage.removed ??= missingFrom(stage.lines, linesBefore(stage));
  return { added: within(module, stage.added).length, removed: within(module, stage.removed).length };
}

function changes(module, stage) {
  const [before, after] = [within(module, linesBefore(stage)), within(module, stage.lines)];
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

function withoutFarContext(rows, isWanted) {
  const isNear = new Uint8Array(rows.length);
  rows.forEach((row, index) => {
    if (row.kind || isWanted(row.line)) isNear.fill(1, Math.max(index - CONTEXT, 0), index + CONTEXT + 1);
  });
  const shown = [];
  rows.forEach((row, index) => {
    if (isNear[index]) shown.push(row);
    else if (shown.at(-1)?.skipped) shown.at(-1).skipped++;
    else shown.push({ skipped: 1 });
  });
  return shown;
}
