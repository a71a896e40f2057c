// Answers come from `lsq mark`, and marks go to its gradebook.
// A mark waits in the browser's storage until the server has answered for it.
const WINDOW = crypto.randomUUID();
const PREFIX = `lsq-unsent ${DATA.id} `;
const RETRY_MS = 2000;
let line = Promise.resolve();

async function post(request, body = {}) {
  let response;
  try {
    const signal = AbortSignal.timeout(request === "save" ? 15_000 : 120_000);
    response = await fetch(request, { method: "POST", body: JSON.stringify(body), signal });
    if (response.ok) return await response.json();
  } catch {
    throw new Error("There is no connection to lsq mark.");
  }
  throw new Error(response.status === 500 ? "lsq mark failed: see its terminal." : await response.text());
}

// One at a time, so that an older list of marks never arrives after a newer save.
function inTurn(task) {
  const result = line.then(task);
  line = result.catch(() => {});
  return result;
}

const storageKey = (given) => `${PREFIX}${given.id} ${given.handle}`;

const backend = {
  unsent: Object.keys(localStorage)
    .filter((key) => key.startsWith(PREFIX))
    .map((key) => JSON.parse(localStorage[key]))
    .sort((first, second) => first.time.localeCompare(second.time)),
  failure: "",

  overview: (student, reread) => inTurn(() => post("overview", { student, reread })),
  progress: (student) => post("progress", { student }),
  open: (question, student) => inTurn(() => post("open", { question, student })),
  answer: (question, handle) => post("answer", { question, handle }),
  take: (request) => inTurn(() => post("take", { ...request, window: WINDOW })),
  recall: () => inTurn(() => post("recall")),
  decline: (marks) => inTurn(() => post("decline", { marks })),
  confirm: (question, earlier) => inTurn(() => post("confirm", { question, earlier })),
  changeRubric: (change) => inTurn(() => post("rubric", change)),

  save(batch) {
    this.unsent.push(...batch);
    this.send();
    for (const given of batch) localStorage[storageKey(given)] = JSON.stringify(given);
  },

  send: () =>
    inTurn(async () => {
      const batch = [...backend.unsent];
      if (!batch.length) return;
      try {
        const replies = await post("save", { marks: batch });
        backend.unsent.splice(0, batch.length);
        backend.failure = "";
        batch.forEach((given, at) => settled(given, replies[at]));
      } catch (error) {
        backend.failure = `${error.message} This browser keeps them, and is trying again.`;
      }
      drawStatus();
    }),

  forget: (given) => localStorage.removeItem(storageKey(given)),

  get status() {
    if (this.failure) return "NOT SAVED";
    return this.unsent.length ? "Saving…" : "All saved";
  },
  get isSafeToLeave() {
    return !this.unsent.length;
  },
};

setInterval(() => backend.failure && backend.send(), RETRY_MS);
addEventListener("pagehide", () => navigator.sendBeacon("leave", JSON.stringify({ window: WINDOW })));
