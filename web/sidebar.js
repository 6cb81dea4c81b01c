// The lists of findings, files and functions.
/* global byId, findingLink, html, notice, placeName, placeOf, program, prose, route, show, sourceLink, virtualList,
   worstVerdict */
/* exported filterFindings, hasWords, neighbourFinding, showList, updateList */

const sidebar = {name: "", list: null, items: []};

function findingItem(finding) {
  return {
    href: findingLink(finding), words: `${finding.kind} ${finding.verdict} ${finding.file} ${finding.message}`,
    isCurrent: () => route.subject === `f${finding.id}`,
    nodes: () => [
      html("span.title", {title: finding.message},
        html(`i.dot.${finding.verdict}`, {title: finding.verdict}), prose(finding.message)),
      html("small.faint", {}, `${placeName(placeOf(finding))} · ${finding.kind}`)],
  };
}

function fileItem(file) {
  const findings = (program.findingsByFile.get(file.id) || []).filter((item) => !item.repeats && !item.suppressed);
  const cut = file.path.lastIndexOf("/") + 1;
  return {
    href: sourceLink([file.id, 1]), words: file.path, isCurrent: () => route.file === file.id,
    nodes: () => [html("span.title", {}, file.path.slice(cut), " ", html("small.faint", {}, file.path.slice(0, cut))),
      findings.length > 0 && html(`span.badge.${worstVerdict(findings)}`, {}, findings.length)],
  };
}

// Beside a graph, a function leads to its graph.
function functionItem(item) {
  return {
    get href() {
      return ["flow", "calls"].includes(route.view) ? `#${route.view}/${item.id}` : sourceLink(item.at);
    },
    words: item.name, isCurrent: () => route.item === item.id,
    nodes: () => html(`code.title.${item.reachable ? "" : "faint"}`, {}, item.name),
  };
}

const LISTS = {
  Findings: {height: 48, items: () => program.active.map(findingItem)},
  Files: {height: 28, items: () => program.shownFiles.map(fileItem)},
  Functions: {height: 28, items: () => program.shownFunctions.map(functionItem)},
};

function hasWords(text, query) {
  const lower = text.toLowerCase();
  return query.toLowerCase().split(/\s+/).every((word) => lower.includes(word));
}

function showList(name = sidebar.name) {
  const filter = byId("list-filter");
  filter.value = name === sidebar.name ? filter.value : "";
  const items = LISTS[name].items().filter((item) => hasWords(item.words, filter.value));
  const row = (i) => html(`a.item.${name.toLowerCase()}`,
    {href: items[i].href, "aria-current": items[i].isCurrent() && "true"}, items[i].nodes());
  Object.assign(sidebar, {name, items, list: virtualList("items", items.length, LISTS[name].height, row)});
  show(byId("lists"), Object.keys(LISTS).map((other) => html("button",
    {type: "button", role: "tab", "aria-selected": String(other === name), click: () => showList(other)}, other)));
  show(byId("list"), items.length ? sidebar.list.node : notice(`No ${name.toLowerCase()}.`));
}

function filterFindings(words) {
  showList("Findings");
  byId("list-filter").value = words;
  showList();
}

function updateList() {
  const current = sidebar.items.findIndex((item) => item.isCurrent());
  if (current < 0) {
    sidebar.list.redraw();
  } else {
    sidebar.list.reveal(current);
  }
}

// The link to the next finding that the list's filter leaves, or with a step of -1 the previous.
function neighbourFinding(step) {
  const items = sidebar.name === "Findings" ? sidebar.items : LISTS.Findings.items();
  const at = items.findIndex((item) => item.isCurrent());
  const next = items[(Math.max(at, step > 0 ? -1 : 0) + step + items.length) % items.length];
  return next && next.href;
}
