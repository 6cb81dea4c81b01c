// What `whither resolve` would change, as a diff.
/* global LINE_HEIGHT, LONGEST_LINE, byId, counted, html, load, notice, number, show, virtualList */
/* exported showRewrite */

// Rows of {kind, text, before, after}, from a unified diff. A hunk's header says how long it is.
function diffRows(patch) {
  const rows = [];
  let [before, after, oldLeft, newLeft] = [0, 0, 0, 0];
  for (const line of patch.split(/\r?\n/)) {
    const hunk = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))?/.exec(line);
    if ((oldLeft || newLeft) && !line.startsWith("\\")) {
      const kind = {"+": "added", "-": "removed"}[line[0]] || "same";
      rows.push({kind, text: line.slice(1),
        before: kind === "added" ? "" : before++, after: kind === "removed" ? "" : after++});
      oldLeft -= kind !== "added";
      newLeft -= kind !== "removed";
    } else if (hunk) {
      [before, oldLeft, after, newLeft] = hunk.slice(1).map((digits) => Number(digits || 1));
      rows.push({kind: "hunk", text: "⋯"});
    } else if (line.startsWith("+++ ")) {
      rows.push({kind: "file", text: line.replace(/^\+\+\+ "?b\/|"?\t?$/g, "")});
    }
  }
  return rows.filter((row, i) => row.kind !== "hunk" || rows[i - 1].kind !== "file");
}

function diffRow(row) {
  return html(`div.line.${row.kind}`, {},
    html("span.gutter", {}, row.before), html("span.gutter", {}, row.after),
    html("span.sign", {}, {added: "+", removed: "−"}[row.kind]),
    html("span.code", {}, row.text.slice(0, LONGEST_LINE)));
}

async function showRewrite(isStale) {
  const {reason, patch, summary} = await load("rewrite");
  if (isStale()) {
    return;
  }
  if (reason) {
    show(byId("view"), notice("There is no rewrite: ", reason));
    return;
  }
  const rows = diffRows(patch);
  show(byId("view"),
    html("div.heading", {},
      `${number(summary.resolved)} of ${counted(summary.accesses, "access", "accesses")} become variables`,
      html("span.faint", {}, `${counted(summary.duplicates, "function")} copied. `,
        html("code", {}, "whither resolve"), " prints this patch.")),
    rows.length ? virtualList("source", rows.length, LINE_HEIGHT, (i) => diffRow(rows[i])).node
      : notice("Nothing would change."));
}
