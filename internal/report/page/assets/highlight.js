// A lexer for C and C++ that knows just enough to colour them.

const KEYWORDS = new Set(`alignas alignof asm auto bool break case catch char char8_t char16_t char32_t class
  co_await co_return co_yield concept const const_cast consteval constexpr constinit continue decltype default
  delete do double dynamic_cast else enum explicit export extern false final float for friend goto if inline int
  long mutable namespace new noexcept nullptr operator override private protected public register
  reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct switch
  template this thread_local throw true try typedef typeid typename union unsigned using virtual void volatile
  wchar_t while _Bool NULL`.split(/\s+/));

const TOKEN = new RegExp([
  /(?<comment>\/\/.*|\/\*[^]*?(?:\*\/|(?![^])))/,
  /(?<string>(?:u8|[uUL])?R"(?<fence>[^\s()\\]{0,16})\([^]*?\)\k<fence>"|"(?:\\[^]|[^"\\\n])*"|'(?:\\.|[^'\\\n])+')/,
  /(?<directive>^[ \t]*#[ \t]*\w+(?:[ \t]*<[^>\n]*>)?)/,
  /(?<literal>\.?\d(?:[eEpP][+-]|'\w|[\w.])*)/,
  /(?<word>[A-Za-z_]\w*)/,
].map((part) => part.source).join("|"), "gm");

function kindOf({ groups }) {
  if (groups.word) return KEYWORDS.has(groups.word) && "keyword";
  return ["comment", "string", "directive", "literal"].find((kind) => groups[kind]);
}

// highlight returns each line as a list of [kind, text], where plain text has no kind.
function highlight(text) {
  const lines = [[]];
  const add = (kind, piece) => piece.split("\n").forEach((part, i) => {
    if (i > 0) lines.push([]);
    if (part) lines.at(-1).push([kind, part]);
  });
  let done = 0;
  for (const token of text.matchAll(TOKEN)) {
    const kind = kindOf(token);
    if (!kind) continue;
    add("", text.slice(done, token.index));
    add(kind, token[0]);
    done = token.index + token[0].length;
  }
  add("", text.slice(done));
  return lines;
}
