// Answers come from this file. Marks stay in the browser's storage until they are saved to a file.
const PREFIX = `lsq-packet ${DATA.assignment} ${DATA.id} `;
const SAVED = `${PREFIX}saved`;
const questionOf = (key) => DATA.questions.find((question) => question.key === key);
const storageKey = (question, handle) => `${PREFIX}${question} ${handle}`;
const unkept = new Map(); // what a browser without storage would not take

function stored(key) {
  try {
    return unkept.get(key) ?? JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

function store(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
    unkept.delete(key);
  } catch {
    unkept.set(key, value);
  }
}

function unzipped(card) {
  const bytes = Uint8Array.from(atob(card), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function marksOf(question) {
  const mark = (row) => {
    const given = stored(storageKey(question.key, row.handle));
    return [row.handle, given ? markFrom(given) : row.mark];
  };
  return Object.fromEntries(question.rows.map(mark));
}

const allGiven = () =>
  DATA.questions.flatMap((q) => q.rows.map((row) => stored(storageKey(q.key, row.handle)))).filter(Boolean);
const notInFile = () => allGiven().filter((given) => given.time > (stored(SAVED) ?? ""));

const backend = {
  isPacket: true,
  unsent: [],
  failure: "",
  send() {},
  forget() {},

  progress: async () =>
    DATA.questions.map((question) => ({
      ...question,
      total: question.rows.length,
      marked: Object.values(marksOf(question)).filter((mark) => mark.points !== null).length,
    })),
  overview: async () => ({ questions: await backend.progress(), notes: [], conflicts: [], students: {} }),

  async open(key) {
    const question = questionOf(key);
    const marks = marksOf(question);
    return { ...question, rows: question.rows.map((row) => ({ ...row, mark: marks[row.handle] })) };
  },

  async answer(key, handle) {
    const withPictures = (html) => html.replace(/(?<=<img src=")#(\d+)/g, (_, at) => DATA.pictures[at]);
    const parts = Object.entries(await unzipped(questionOf(key).cards[handle]));
    return { html: Object.fromEntries(parts.map(([name, html]) => [name, withPictures(html)])), glyphs: DATA.glyphs };
  },

  async take(request) {
    const question = questionOf(request.question);
    return { given: request.wanted[0], taken: {}, marks: marksOf(question), rubric: question.rubric };
  },

  save(batch) {
    for (const given of batch) {
      // Import compares with the mark as it was when the packet was made.
      const packed = questionOf(given.question).rows.find((row) => row.handle === given.handle);
      store(storageKey(given.question, given.handle), { ...given, version: packed.mark.version });
      settled(given, { status: "stored" });
    }
    this.warning = unkept.size ? "This browser is not keeping your marks. Press Save marks before you close the tab." : "";
  },

  download() {
    const file = { format: 1, assignment: DATA.assignment, packet: DATA.id, decisions: allGiven() };
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([JSON.stringify(file)], { type: "application/json" }));
    link.download = `${DATA.assignment}-${DATA.id}-marks.json`;
    link.click();
    store(SAVED, new Date().toISOString());
    drawStatus();
  },

  get status() {
    const count = notInFile().length;
    return count ? `${count} not yet saved to a file` : "";
  },
  get isSafeToLeave() {
    return !unkept.size || !notInFile().length;
  },
};
