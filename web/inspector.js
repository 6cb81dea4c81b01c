// The details of a finding, a spot or a line.
/* global LONGEST_LINE, counted, describeHeat, describeOutput, findingLink, functionAt, hasSource, html, load,
   loadFile, notice, number, placeLink, placeName, placeOf, present, program, prose, route, sourceLink, spotLink,
   spotSubject */
/* exported describeSubject, section, stepList */

const ROLES = {
  read: "Read through a pointer", write: "Write through a pointer", call: "Call through a pointer",
  set: "Assignment", use: "Use", parameter: "Parameter",
};

function section(title, ...children) {
  return present(children).length > 0 && html("section", {}, html("h3", {}, title), children);
}

async function quote(place) {
  const text = hasSource(place) && (await loadFile(place[0])).lines[place[1] - 1];
  return text && html("code.quote", {}, text.trim().slice(0, LONGEST_LINE));
}

// Each step is {place, message}.
async function stepList(steps, subject, tag = "ol") {
  const quotes = await Promise.all(steps.map((step) => quote(step.place)));
  return steps.length > 0 && html(`${tag}.steps`, {}, steps.map((step, i) => html("li", {},
    placeLink(step.place, subject, html("span.where", {}, placeName(step.place)),
      step.message && html("span.message", {}, prose(step.message)), quotes[i]))));
}

function stepsOf(items) {
  return items.map((item) => ({place: placeOf(item), message: item.message}));
}

function badge(verdict) {
  return html(`span.badge.${verdict}`, {}, verdict);
}

async function describeFinding(finding, subject) {
  const steps = stepsOf(finding.steps);
  const context = finding.context.map((call) => html("li", {},
    "called by ", html("code", {}, call.function), " at ", placeLink(placeOf(call), subject)));
  return {
    trail: steps.map((step) => step.place),
    nodes: [
      html("p.kicker", {}, badge(finding.verdict), " ", finding.kind),
      html("h2", {}, prose(finding.message)),
      html("p.faint", {}, placeLink(placeOf(finding), subject), " · ", program.kinds[finding.kind]),
      finding.suppressed && notice("A comment suppresses this. ", finding.suppressed.reason),
      finding.repeats && notice("Another finding has the same cause."),
      section("From the cause", await stepList(steps, subject)),
      section("Calling context", finding.function &&
        html("ul.plain", {}, html("li", {}, "in ", html("code", {}, finding.function)), context)),
      section("Notes", await stepList(stepsOf(finding.notes), subject, "ul")),
    ],
  };
}

// ---- Spots ----

function brief(answer) {
  if (answer.text) {
    return answer.text;
  }
  const names = new Set(answer.targets.map((target) => target.name));
  return present([[...names], answer.more > 0 && `${number(answer.more)} more`, answer.unknown && "(unknown)",
    answer.null !== "never null" && "null"]).join(", ") || "nothing";
}

// Only the pointer that the spot is about has `explained`: {spot, subject, object}.
async function targetRow(target, explained) {
  const {spot = {}, subject, object} = explained || {};
  const chain = (spot.why || {})[target.object];
  const isOpen = chain && String(target.object) === object;
  const seen = spot.seen && spot.seen.objects && target.object > 0 && spot.seen.objects.includes(target.object);
  const here = [route.file, route.line];
  return html("li", {},
    html("div.target", {}, placeLink(target.at, subject, html("code", {}, target.name)),
      seen && html("span.badge.proved", {}, "seen"),
      chain && html("a.why", {href: sourceLink(here, isOpen ? subject : `${subject}-${target.object}`),
        "aria-expanded": String(isOpen)}, "why")),
    isOpen && await stepList(chain.map((place) => ({place})), `${subject}-${object}`));
}

async function describeAnswer(answer, explained) {
  if (answer.text) {
    return html("p", {}, html("code.value", {}, answer.text));
  }
  const distinct = [...new Map(answer.targets.map((target) => [target.name, target])).values()]
    .sort((a, b) => a.name.localeCompare(b.name, "en", {numeric: true}));
  const targets = answer.unknown ? [{name: "(unknown)", object: 0}, ...distinct] : distinct;
  const rows = await Promise.all(targets.map((target) => targetRow(target, explained)));
  return [
    answer.more > 0 && html("p.faint", {},
      `${answer.targets.length} of ${number(answer.targets.length + answer.more)}; --limit lists more.`),
    html("ul.plain.targets", {}, rows),
    html("p.faint", {}, `The pointer ${answer.null.startsWith("may") ? "" : "is "}${answer.null}.`),
  ];
}

// Only as many calls as tell this chain from the others.
function describeCalls(calls, all, subject) {
  const shared = (other) => calls.findIndex((call, i) => String(call) !== String(other[i]));
  const inside = calls.slice(0, all.length > 1 ? 1 + Math.max(0, ...all.map(shared)) : undefined).filter(Boolean);
  return !inside.length ? "from outside the program" : inside.map((call, i) => [i ? " ← " : "from ",
    placeLink(call, subject, program.functions[call[2]].name, html("span.faint", {}, `:${call[1]}`))]);
}

function describeContexts(part, spot, subject) {
  const {callers, more_callers: more} = part.functions[spot.in];
  const varying = [0, 1].filter((half) => (spot.by || []).some((pair) => pair && pair[half] !== spot.is[half]));
  const said = (pair) => varying.map((half) => brief(part.answers[pair[half]])).join(" = ") || "as above";
  return callers.length > 0 && [
    !spot.by && callers.length > 1 && html("p.faint", {}, "The answer is the same in each."),
    html("ul.plain.contexts", {}, callers.map((calls, i) => html("li", {}, describeCalls(calls, callers, subject),
      spot.by && (spot.by[i] ? html("code.value", {}, said(spot.by[i]))
        : html("span.value.faint", {}, "not reached"))))),
    more > 0 && html("p.faint", {}, `and ${counted(more, "more call")}; whither ask --by-context lists them`),
  ];
}

function describeSeen(seen) {
  const touched = (seen.targets || []).map((target) => html("li.target", {}, html("code", {}, target.name),
    !target.allowed && html("span.badge.certain", {}, "not claimed"), html("span.count", {}, number(target.count))));
  return [
    html("p", {}, seen.count || touched.length ? null : "No recorded run got here.",
      seen.count > 0 && `Ran ${counted(seen.count, "time")}.`,
      seen.range && [" Value: ", html("code.value", {}, seen.range)]),
    html("ul.plain", {}, touched),
    seen.more > 0 && html("p.faint", {}, `and ${number(seen.more)} more`),
    seen.unattributed > 0 &&
      html("p.faint", {}, `${counted(seen.unattributed, "address", "addresses")} in no known object`),
  ];
}

function whyHint(mark, spot, answer) {
  const explained = answer.targets && answer.targets.every((target) => target.object in (spot.why || {}));
  return spot.why && !explained && html("p.faint", {}, "To explain the rest: ",
    html("code", {}, `whither points-to --at ${program.files[mark.file].path}:${mark.line} --why`));
}

async function describeSpot(fileId, index, object) {
  const mark = (await loadFile(fileId)).marks[index];
  const part = await load("part", mark.part);
  const spot = part.spots[mark.spot];
  const subject = spotSubject(mark);
  const [targets, value] = (spot.is || []).map((id) => part.answers[id]);
  const explained = {spot, subject, object};
  return {
    trail: (spot.why || {})[object] || [],
    nodes: [
      html("p.kicker", {}, ROLES[mark.role]),
      html("h2", {}, html("code", {}, mark.expression || `column ${mark.column}`)),
      html("p.faint", {}, placeLink([fileId, mark.line], subject), " in ", program.functions[spot.in].name),
      targets && section(mark.role === "call" ? "May call" : "Targets",
        await describeAnswer(targets, explained), whyHint(mark, spot, targets)),
      value && section(value.targets ? "Its value points to" : "Value",
        await describeAnswer(value, !targets && explained)),
      spot.pmem && section("Persistent memory", describeHeat(spot.pmem)),
      spot.seen && section("Seen in runs", describeSeen(spot.seen)),
      section("Calling contexts", describeContexts(part, spot, subject)),
    ],
  };
}

// ---- Lines ----

async function describeLine() {
  const file = await loadFile(route.file);
  const findings = (file.findingsByLine.get(route.line) || []).filter((item) => route.subject !== `f${item.id}`)
    .map((item) => html("li", {}, html("a", {href: findingLink(item)},
      badge(item.verdict), " ", prose(item.message))));
  const doubts = (file.doubtsByLine.get(route.line) || []).map(([, kind, message]) => html("li", {},
    badge(kind === "dead-code" ? "remark" : "unproved"), " ", prose(message)));
  const marks = (file.marksByLine.get(route.line) || []).map((mark) => html("li", {},
    html("a.target", {href: spotLink(mark)}, html("code", {}, mark.expression || `column ${mark.column}`),
      html("span.count", {}, mark.role))));
  const items = [...findings, ...doubts, ...marks];
  return section(`On line ${route.line}`, items.length > 0 && html("ul.plain", {}, items));
}

function describeFunction() {
  const item = functionAt([route.file, route.line]);
  return item && section("In this function",
    html("p", {}, html("a", {href: `#flow/${item.id}`}, "Control flow"), " · ",
      html("a", {href: `#calls/${item.id}`}, "Calls")),
    !item.reachable && html("p.faint", {}, "No run reaches it."),
    "runs" in item && html("p.faint", {}, `Runs called it ${counted(item.runs, "time")}.`),
    !("part" in item) && html("p.faint", {}, "--file or --function left out its details."));
}

// Returns the nodes, and the places that the source should number as steps.
async function describeSubject() {
  const [first, index, object] = route.subject.slice(1).split("-");
  let described = {trail: [], nodes: [html("p.faint", {}, "Click a finding, or an underlined pointer or variable.")]};
  if (route.subject[0] === "f" && program.findings[first]) {
    described = await describeFinding(program.findings[first], route.subject);
  } else if (route.subject[0] === "s") {
    described = await describeSpot(Number(first), Number(index), object);
  } else if (route.subject[0] === "d") {
    described = await describeOutput(Number(first), Number(index));
  }
  if (route.view === "source" && hasSource([route.file])) {
    described.nodes.push(await describeLine(), describeFunction());
  }
  return described;
}
