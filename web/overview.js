// The first view: the verdicts in total and by kind, and what the report takes on trust.
/* global byId, counted, filterFindings, findingLink, groupBy, html, number, present, program, section, show */
/* exported showOverview, tile */

const VERDICTS = ["certain", "possible", "unproved", "proved"];
const MOST_SUBJECTS = 30;

function verdictBar(counts) {
  return html("div.bar", {}, VERDICTS.map((verdict) => counts[verdict] > 0 &&
    html(`i.${verdict}`, {style: `flex: ${counts[verdict]}`, title: `${number(counts[verdict])} ${verdict}`})));
}

function tile(tone, count, title, meaning) {
  return html(`div.tile.${tone}`, {},
    html("b", {}, number(count)), html("span", {}, title), meaning && html("small.faint", {}, meaning));
}

function kindRow([kind, counts]) {
  const first = program.active.find((finding) => finding.kind === kind);
  return html("tr", {},
    html("th", {title: program.kinds[kind]},
      first ? html("a", {href: findingLink(first), click: () => filterFindings(kind)}, kind) : kind),
    VERDICTS.map((verdict) => html(`td.${counts[verdict] ? "" : "faint"}`, {}, number(counts[verdict]))),
    html("td.wide", {}, verdictBar(counts)));
}

function assumptionItems() {
  return [...groupBy(program.assumptions, (item) => item.message)].map(([message, items]) => {
    const names = items.map((item) => item.name).filter(Boolean);
    return html("li", {}, message[0].toUpperCase(), message.slice(1), names.length ? ": " : ".",
      html("span.faint", {}, names.slice(0, MOST_SUBJECTS).join(", "),
        names.length > MOST_SUBJECTS && ` and ${number(names.length - MOST_SUBJECTS)} more`));
  });
}

function omissionItems() {
  const {graphs_omitted: graphs, unexplained, unmapped} = program.summary;
  return present([
    program.narrowed && "Findings and details outside what --file or --function selected.",
    unmapped > 0 && `${counted(unmapped, "recorded item")} with no place in the code as it is now compiled.`,
    graphs > 0 && `Graphs of ${counted(graphs, "function")}, which are too large or came after the budget.`,
    unexplained > 0 && `Why ${counted(unexplained, "pointer")} have their targets.`,
    graphs + unexplained > 0 && "--file and --function spend the budgets on less.",
  ]).map((text) => html("li", {}, text));
}

function listSection(title, items) {
  return items.length > 0 && section(title, html("ul", {}, items));
}

function showOverview() {
  const totals = program.verdicts;
  const lines = program.shownFiles.reduce((sum, file) => sum + file.lines, 0);
  const share = totals.operations ? Math.floor(100 * totals.proved / totals.operations) : 100;
  const meanings = {
    certain: "always fail for some call", possible: "can fail, from a named cause",
    unproved: "have no proof and no cause", proved: `never fail: ${share}% of all`,
  };
  show(byId("view"), html("div.scroller", {tabindex: 0}, html("article", {},
    html("h1", {}, program.active.length ? counted(program.active.length, "finding") : "No findings",
      html("span.faint", {}, ` in ${counted(totals.operations, "operation")} that could fail`)),
    html("p.faint", {}, present([counted(program.shownFiles.length, "file"), counted(lines, "line"),
      counted(program.shownFunctions.length, "function"),
      totals.repeats > 0 && `${number(totals.repeats)} more with the same causes`,
      totals.suppressed > 0 && `${number(totals.suppressed)} suppressed`,
      program.processes > 0 && counted(program.processes, "recorded process", "recorded processes"),
      `whither ${program.version}`]).join(" · ")),
    html("div.tiles", {}, VERDICTS.map((verdict) => tile(verdict, totals[verdict], verdict, meanings[verdict]))),
    totals.operations > 0 && section("By kind", html("table", {},
      html("tr", {}, html("th"), VERDICTS.map((verdict) => html("td.faint", {}, verdict)), html("td")),
      Object.entries(totals.kinds).map(kindRow))),
    listSection("Assumptions", assumptionItems()),
    listSection("Left out", omissionItems()))));
}
