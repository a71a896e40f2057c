// Lunr ranks the SECTIONS of search-index.js, and finds the words that are near a mistyped one.
const WEIGHTS = { title: 5, bold: 2, prose: 1, code: 0.3 }; // a term is bold where it is defined
const WORD = /[\p{L}\d]+(?:\^2)?(?:[-–][\p{L}\d]+)*/gu;

const stem = word => lunr.stemmer(new lunr.Token(word)).toString();
const isStopWord = word => !lunr.stopWordFilter(new lunr.Token(word));
const plain = text => text.normalize("NFKD").replace(/[\p{M}^]/gu, "").toLowerCase();

// "Mini-batch" is "mini", "batch" and "minibatch", and R^2 is "r2". In x², the square is ignored.
function wordsOf(text) {
  return (text.match(WORD) ?? []).flatMap(word => {
    const parts = plain(word).split(/[-–]/);
    return parts.length > 1 ? [...parts, parts.join("")] : parts;
  });
}

const counts = new Map(); // of each word on the site
const index = lunr(function () {
  this.pipeline.reset();
  this.searchPipeline.reset();
  this.b(0); // A lecture's short opening and summary name every topic, so shortness earns nothing.
  for (const [field, boost] of Object.entries(WEIGHTS)) this.field(field, { boost });
  SECTIONS.forEach((section, id) => {
    const fields = Object.keys(WEIGHTS).map(field => {
      const words = wordsOf(section[field]);
      words.forEach(word => counts.set(word, (counts.get(word) ?? 0) + 1));
      return [field, words.map(stem)];
    });
    this.add({ id, ...Object.fromEntries(fields) });
  });
});
const vocabulary = lunr.TokenSet.fromArray([...counts.keys()].sort());

// The word itself if the site has it, and otherwise the likeliest one that was meant.
function intended(word) {
  if (stem(word) in index.invertedIndex || isStopWord(word) || word.length < 4) return word;
  const { fromString, fromFuzzyString } = lunr.TokenSet;
  const nearStems = index.tokenSet.intersect(fromFuzzyString(stem(word), 1)).toArray();
  const guesses = [
    vocabulary.intersect(fromString(`${word}*`)).toArray(),
    vocabulary.intersect(fromFuzzyString(word, 1)).toArray(),
  ];
  if (word.length >= 7 && word.length <= 20) {
    guesses.push([...counts.keys()].filter(each => nearStems.includes(stem(each))));
    guesses.push(vocabulary.intersect(fromFuzzyString(word, 2)).toArray());
  }
  const found = guesses.find(each => each.length);
  return found?.sort((a, b) => counts.get(b) - counts.get(a))[0] ?? word;
}

// The sections that have the most of these words, best first, and how many words they lack.
function find(words) {
  const needed = words.every(isStopWord) ? words : words.filter(word => !isStopWord(word));
  const hits = index.query(query => {
    for (const word of words) query.term(stem(word), { boost: isStopWord(word) ? 0.1 : 1 });
  });
  const lacks = hit => needed.filter(word => !(stem(word) in hit.matchData.metadata)).length;
  const lacking = Math.min(needed.length - 1, ...hits.map(lacks));
  const sections = hits.filter(hit => lacks(hit) === lacking).map(hit => SECTIONS[hit.ref]);
  return { sections, lacking };
}

const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

// Thirty words, from where the most of those that were asked for stand together.
function excerpt(section, words) {
  const stems = words.map(stem);
  const pieces = `${section.prose} … ${section.code}`.split(/\s+/);
  const matches = pieces.map(piece => wordsOf(piece).map(stem).filter(each => stems.includes(each)));
  const variety = matches.map((each, n) => each.length && new Set(matches.slice(n, n + 20).flat()).size);
  const start = Math.max(0, variety.indexOf(Math.max(...variety)) - 8);
  return pieces.slice(start, start + 30).flatMap((piece, n) => {
    const text = piece.replaceAll("^⊤", "ᵀ").replace(/\^2(?!\d)/g, "²");
    return [matches[start + n].length ? make("mark", { textContent: text }) : text, " "];
  });
}

function resultItem(section, words) {
  const [item, text] = [make("li"), make("p")];
  text.append(...excerpt(section, words));
  item.append(
    make("a", { href: section.address, textContent: section.title }),
    make("small", { textContent: section.page }),
    text,
  );
  return item;
}

function search(query) {
  document.querySelector(".search-again input").value = query;
  const spelt = plain(query).replace(/\b([a-z])[- ]?squared?\b/g, "$12"); // "R-squared" is R²
  const typed = (spelt.match(/[\p{L}\d]+/gu) ?? []).slice(0, 20).map(word => word.slice(0, 40));
  const words = typed.map(intended);
  const { sections, lacking } = find(words);
  const found = lacking > 0 && sections.length ? "Sections with only some of the words" : "Sections found";
  const correction = `${words}` === `${typed}` ? "" : `Searched for “${words.join(" ")}”. `;
  document.querySelector("#results").replaceChildren(...sections.map(each => resultItem(each, words)));
  document.querySelector("#found").textContent = `${correction}${found}: ${sections.length}`;
}

const query = new URLSearchParams(location.search).get("q")?.trim();
if (query) search(query);
