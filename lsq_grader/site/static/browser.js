// The page around JupyterLite's notebook. It starts it, and looks after the student's work.
const { folder, notebook, files } = document.body.dataset;
const PATH = `${folder}/${notebook}`;
const EARLIER = `${folder} ${notebook} earlier`; // the folder of the copies that were replaced

const element = id => document.getElementById(id);
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const say = text => (element("message").textContent = text);

let handout; // as published today
let context; // Jupyter's open document
let editor; // Jupyter's view of it
let contents; // Jupyter's files

function showProblem(name) {
  document.querySelector(`[data-problem=${name}]`).hidden = element("problem").hidden = false;
}

async function until(find) {
  while (!find()) await new Promise(resolve => setTimeout(resolve, 50));
  return find();
}

async function published(path) {
  const address = `lite/files/${path.split("/").map(encodeURIComponent).join("/")}`;
  const response = await fetch(address, { cache: "no-cache" });
  if (!response.ok) throw new Error(`${path} is not on the site`);
  return response.text();
}

// The kernel reads files through JupyterLite's service worker, and has none if it starts first.
async function startServiceWorker() {
  const worker = await navigator.serviceWorker.register("lite/service-worker.js?enableCache=false");
  await until(() => worker.active);
}

async function openJupyter() {
  const src = `lite/notebooks/index.html?path=${encodeURIComponent(PATH)}`;
  const frame = document.body.appendChild(make("iframe", { src, title: "The notebook" }));
  const app = await until(() => frame.contentWindow.jupyterapp);
  // A kernel that cannot start leaves no other sign: it rejects each request with a bare text.
  frame.contentWindow.addEventListener("unhandledrejection", ({ reason }) => {
    if (typeof reason === "string") showProblem("runtime");
  });
  contents = app.serviceManager.contents;
  context = await until(() => app.shell.currentWidget?.context);
  await context.ready;
  // Jupyter saves on a timer. That is too late for a tablet that drops a hidden tab, and for a
  // cell that reads the saved file.
  const save = () => context.model.dirty && context.save();
  document.addEventListener("visibilitychange", save);
  editor = app.shell.currentWidget.content;
  editor.activeCellChanged.connect(save);
}

// JupyterLite parses a published JSON file and writes it out again, which turns 1.0 into 1 and
// fails on NaN. So it is not told of them, and they are stored as text, which it leaves alone.
async function storeJsonAsText(folder, names) {
  for (const name of names.filter(each => each.endsWith(".json"))) {
    const content = await published(`${folder}/${name}`);
    await contents.save(`${folder}/${name}`, { type: "file", format: "text", content });
  }
}

async function waitForPython() {
  const session = context.sessionContext;
  await session.ready;
  const { kernel } = session.session;
  const code = `__import__("os").stat(${JSON.stringify(notebook)}); __import__("numpy");`;
  const { content } = await kernel.requestExecute({ code, silent: true, store_history: false }).done;
  if (content.ename === "FileNotFoundError") return showProblem("browser");
  if (content.status !== "ok") return showProblem("runtime");
  element("python").textContent = "Python is ready. Run the cells from the top.";
}

// Nothing is replaced until a copy of it has been stored.
async function replaceWork(work) {
  const content = context.model.toJSON();
  await contents.save(EARLIER, { type: "directory" });
  await contents.save(`${EARLIER}/${Date.now()}.ipynb`, { format: "json", content });
  editor.mode = "command"; // or the first cell would open for editing
  context.model.fromJSON(work);
  compareWithHandout();
  await context.save();
  await listEarlierCopies();
}

async function listEarlierCopies() {
  const listing = await contents.get(EARLIER, { content: true }).catch(() => ({ content: [] }));
  const options = listing.content.map(({ name, path }) => {
    return new Option(`Go back to ${new Date(parseInt(name)).toLocaleString()}`, path);
  });
  element("earlier").replaceChildren(new Option("Earlier copies", ""), ...options.reverse());
  element("earlier").hidden = !options.length;
}

function compareWithHandout() {
  if (!context.model.getMetadata(HANDED_OUT)) {
    context.model.setMetadata(HANDED_OUT, guessHandedOut(context.model.toJSON(), handout));
  }
  const work = context.model.toJSON();
  const corrected = correctedCells(work, handout);
  const cells = corrected.map(cell => make("pre", { textContent: sourceOf(cell) }));
  element("corrected-cells").replaceChildren(...cells);
  element("correction").hidden = isUpToDate(work, handout);
}

async function takeCorrection() {
  await replaceWork(withCorrections(context.model.toJSON(), handout));
  say("This is the corrected notebook, with your work in it. Run the cells from the top.");
}

function download() {
  const work = context.model.toJSON();
  work.metadata.kernelspec = handout.metadata.kernelspec; // this page's kernel exists only here
  const file = new Blob([JSON.stringify(work, null, 1)], { type: "application/x-ipynb+json" });
  make("a", { href: URL.createObjectURL(file), download: notebook }).click();
  say(`Look for ${notebook} among your downloads. This page sends nothing to your instructor.`);
}

async function bringBack() {
  const [file] = element("file").files;
  element("file").value = ""; // or choosing the same file again would do nothing
  let work;
  try {
    work = JSON.parse(await file.text());
    if (!isCopyOf(work, handout)) return say(`${file.name} is not a copy of ${notebook}. Nothing was changed.`);
  } catch {
    return say(`${file.name} is not a notebook. Choose an .ipynb file. Nothing was changed.`);
  }
  await replaceWork(work);
  say(`The notebook below is now the one from ${file.name}. Run the cells from the top.`);
}

async function goBack() {
  await replaceWork((await contents.get(element("earlier").value, { content: true })).content);
  say("This is the earlier copy. The one that it replaced is now among the earlier copies.");
}

function connectControls() {
  const on = (id, event, action) =>
    element(id).addEventListener(event, async () => {
      try {
        say("");
        await action();
      } catch (error) {
        say(`That did not work: ${error.message}. Download your notebook before you go on.`);
      }
    });
  on("dismiss", "click", () => say(""));
  on("download", "click", download);
  on("bring-back", "click", () => element("file").click());
  on("file", "change", bringBack);
  on("earlier", "change", goBack);
  on("take-correction", "click", takeCorrection);
  element("actions").disabled = false;
}

// Firefox asks the student, so this waits until there is work to keep.
async function askToKeepStorage() {
  await until(() => context.model.dirty && ownCells(context.model.toJSON()).length);
  await navigator.storage?.persist?.();
}

// Two tabs would save over each other. The lock is held until this one is closed.
function becomeTheOnlyTab() {
  const warning = setTimeout(() => (element("other-tab").hidden = false), 1000);
  return new Promise((resolve, reject) => {
    const hold = () => {
      clearTimeout(warning);
      element("other-tab").hidden = true;
      resolve();
      return new Promise(() => {});
    };
    navigator.locks.request(PATH, hold).catch(reject);
  });
}

async function start() {
  if (location.protocol === "file:") return showProblem("disk");
  try {
    new WebAssembly.Memory({ initial: 1 });
    await startServiceWorker();
    await becomeTheOnlyTab();
  } catch {
    return showProblem("browser");
  }
  try {
    handout = JSON.parse(await published(PATH));
    await openJupyter();
    compareWithHandout();
    await storeJsonAsText(folder, JSON.parse(files));
    await listEarlierCopies();
    connectControls();
    askToKeepStorage();
    await waitForPython();
  } catch (error) {
    console.error(error);
    showProblem("runtime");
  }
}

start();
