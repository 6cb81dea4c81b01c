// Shows the view that the address names, and handles the keys.
/* global byId, describeSubject, functionAt, hasSource, html, loadProgram, neighbourFinding, neighbourSpot, notice,
   onSearchKey, openSearch, placeName, present, program, readRoute, route, runSearch, show, showCalls,
   showDependencies, showFlow, showHeat, showList, showOverview, showRewrite, showSource, sourceLink, updateList,
   zoomGraph */

const page = {round: 0, views: []};

function listViews() {
  return present([
    {name: "overview", title: "Overview", show: showOverview},
    {name: "source", title: "Source", show: showSource},
    {name: "flow", title: "Control flow", show: showFlow, list: "Functions"},
    {name: "calls", title: "Calls", show: showCalls, list: "Functions"},
    {name: "deps", title: "Dependencies", show: showDependencies},
    {name: "rewrite", title: "Rewrite", show: showRewrite},
    program.pmem && {name: "pmem", title: "Persistent memory", show: showHeat},
  ]);
}

function viewLink({name}) {
  if (name === "source") {
    const item = program.functions[route.item];
    return item && item !== functionAt([route.file, route.line]) && route.view !== "source"
      ? sourceLink(item.at) : sourceLink([route.file, route.line], route.subject);
  }
  return name === "flow" || name === "calls" ? `#${name}/${route.item}` : `#${name}`;
}

function showFailure(error) {
  show(byId("view"), notice(error.message));
}

// Data arrives at its own pace, so a view that the reader has left must not be shown.
async function render() {
  const round = ++page.round;
  const isStale = () => round !== page.round;
  readRoute();
  const view = page.views.find(({name}) => name === route.view) || page.views[0];
  const described = ["source", "deps"].includes(view.name) && await describeSubject();
  if (isStale()) {
    return;
  }
  if (described) {
    route.trail = described.trail;
    show(byId("inspector"), described.nodes);
  }
  if (view.list && view.name !== document.body.dataset.view) {
    showList(view.list);
  }
  document.body.dataset.view = view.name;
  document.title = `${view.name === "source" ? placeName([route.file, route.line]) : view.title} · whither`;
  show(byId("tabs"), page.views.map((other) => html("a",
    {href: viewLink(other), "aria-current": other === view && "page"}, other.title)));
  updateList();
  await view.show(isStale);
  if (!isStale()) {
    document.body.dataset.shown = location.hash;
  }
}

// ---- Keys ----

// Stepping through the source would fill the history.
function step(link) {
  if (link) {
    location.replace(link);
  }
}

function stepLine(by) {
  const [, file, line] = location.hash.split("/").map(Number);
  const last = program.files[route.file].lines;
  step(sourceLink([route.file, Math.min(last, Math.max(1, (file ? line : route.line) + by))]));
}

function follow(link) {
  if (link) {
    location.assign(link);
  }
}

function toggleTheme() {
  const style = document.documentElement.style;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
  sessionStorage.setItem("whither-theme", style.colorScheme);
}

function actionFor(key) {
  const view = page.views[Number(key) - 1];
  const inSource = route.view === "source" && hasSource([route.file]) && {
    j: () => stepLine(1), k: () => stepLine(-1),
    l: async () => step(await neighbourSpot(1)), h: async () => step(await neighbourSpot(-1)),
    w: () => step((document.querySelector(".why") || {}).href),
    Escape: () => step(sourceLink([route.file, route.line])),
  };
  return view ? () => follow(viewLink(view)) : {
    "/": openSearch, "?": () => byId("help").showModal(), "t": toggleTheme,
    "n": () => follow(neighbourFinding(1)), "p": () => follow(neighbourFinding(-1)),
    "+": () => zoomGraph(1.25), "=": () => zoomGraph(1.25), "-": () => zoomGraph(0.8), "0": () => zoomGraph(0),
    ...inSource,
  }[key];
}

function onKey(event) {
  if (event.target === byId("list-filter") && event.key === "Escape") {
    event.target.blur();
  }
  const isTyping = event.target.matches("input") || document.querySelector("dialog[open]");
  const action = !isTyping && !event.ctrlKey && !event.metaKey && !event.altKey && actionFor(event.key);
  if (action) {
    event.preventDefault();
    action();
  }
}

// ---- Start ----

function listen() {
  window.addEventListener("hashchange", () => render().catch(showFailure));
  document.addEventListener("keydown", onKey);
  byId("open-search").addEventListener("click", openSearch);
  byId("open-help").addEventListener("click", () => byId("help").showModal());
  byId("theme").addEventListener("click", toggleTheme);
  byId("list-filter").addEventListener("input", () => showList());
  byId("query").addEventListener("input", () => runSearch().catch(showFailure));
  byId("query").addEventListener("keydown", onSearchKey);
  for (const dialog of document.querySelectorAll("dialog")) {
    dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
    dialog.addEventListener("close", () => dialog.contains(document.activeElement) && document.activeElement.blur());
  }
}

async function start() {
  await loadProgram();
  const first = program.functionsByName.get("main") || program.shownFunctions[0];
  [route.file, route.line] = first ? first.at : [0, 1];
  page.views = listViews();
  listen();
  showList(program.active.length ? "Findings" : "Files");
  await render();
  document.documentElement.style.colorScheme = sessionStorage.getItem("whither-theme") || "";
}

document.addEventListener("DOMContentLoaded", () => start().catch(showFailure));
