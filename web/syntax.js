// Colours C, and finds an expression in the line that it came from.
/* exported commentStates, isAccess, locate, tokenize */

const KEYWORDS = new Set(`auto bool break case char const continue default do double else enum extern
  false float for goto if inline int long register restrict return short signed sizeof static struct
  switch true typedef union unsigned void volatile while NULL _Atomic _Bool _Noreturn`.split(/\s+/));
const TOKEN = new RegExp([
  /(\/\/.*|\/\*.*?(?:\*\/|$))/, /("(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?)/, /(^\s*#\s*\w+)/,
  /(\.?\d[\w.']*)/, /([\p{L}_$][\p{L}\p{N}_$]*)/u,
].map((part) => part.source).join("|"), "gsu");
const TOKEN_KINDS = ["comment", "string", "directive", "number", "name"];

// Returns the tokens as {start, end, kind}, and whether a comment is open after the line.
function tokenize(text, inComment) {
  const tokens = [];
  let open = false;
  const whole = inComment ? `/*${text}` : text;
  const shift = whole.length - text.length;
  for (const match of whole.matchAll(TOKEN)) {
    const kind = TOKEN_KINDS[match.slice(1).findIndex((group) => group !== undefined)];
    const start = Math.max(0, match.index - shift);
    const end = match.index + match[0].length - shift;
    tokens.push({start, end, kind: KEYWORDS.has(match[0]) ? "keyword" : kind});
    open = match[0].startsWith("/*") && !match[0].slice(2).endsWith("*/");
  }
  return {tokens, open};
}

// For each line, whether it begins within a comment.
function commentStates(lines) {
  const states = new Uint8Array(lines.length + 1);
  lines.forEach((text, i) => {
    const mayChange = text.includes(states[i] ? "*/" : "/*");
    states[i + 1] = mayChange ? tokenize(text, states[i]).open : states[i];
  });
  return states;
}

// An index is spelt as the analysis sees it, so any text may stand between brackets.
function expressionPattern(expression) {
  const pieces = expression.replace(/\[[^[\]]*\]/g, "[]").match(/\[\]|[\p{L}\p{N}_$]+|->|\S/gu) || [];
  const body = pieces.map((piece) => (
    piece === "[]" ? "\\[(?:[^[\\]]|\\[[^[\\]]*\\])*\\]" : piece.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")));
  const before = /^\w/.test(expression) ? "(?<![\\w.]|->)" : "";
  return new RegExp(before + body.join("\\s*") + (/\w$/.test(expression) ? "(?!\\w)" : ""), "gu");
}

// [start, end] of a mark. The compiler's column is at an operator, which for a store or an argument
// lies beside the expression. Within a macro, only the macro's name can be marked.
function locate(text, mark) {
  const at = mark.column - 1;
  const distance = ([start, end]) => {
    const gap = Math.max(start - at, at - end + 1, 0);
    const isBefore = end <= at;
    const belongsBefore = mark.role === "write" || mark.role === "set";
    return gap && isBefore !== belongsBefore ? gap + text.length : gap;
  };
  const found = mark.expression ? [...text.matchAll(expressionPattern(mark.expression))] : [];
  const spans = found.map((match) => [match.index, match.index + match[0].length]);
  if (spans.length || !isAccess(mark) || at < 0) {
    return spans.sort((a, b) => distance(a) - distance(b))[0];
  }
  const token = /^(\w+|\S)/.exec(text.slice(at));
  return token ? [at, at + token[0].length] : undefined;
}

function isAccess(mark) {
  return ["read", "write", "call"].includes(mark.role);
}
