// Asks the questions in PRACTICE, and marks them in the page.

// NaN unless the text is a decimal, with a point or a comma, or a fraction of two.
function readNumber(text) {
  const parts = text.replace(/[−–]/g, "-").normalize("NFKC").replaceAll(",", ".").split(/[/⁄]/);
  const decimals = parts.map(part => part.trim().replace(/^([+-])\s+/, "$1"));
  const isDecimal = part => /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(part);
  // Normalising would turn 1½ into 11/2, and 2² into 22.
  if (/\d[¼-¾⅐-⅞²³]/.test(text) || parts.length > 2 || !decimals.every(isDecimal)) return NaN;
  return decimals[0] / (decimals[1] ?? 1);
}

class PracticeQuestion {
  constructor({ section, variants }, number) {
    this.form = document.getElementById("practice-question").content.firstElementChild.cloneNode(true);
    this.variants = variants;
    this.index = Math.floor(Math.random() * variants.length);
    Object.assign(this.part("h3"), { textContent: `Question ${number}`, id: `question-${number}` });
    this.form.setAttribute("aria-labelledby", `question-${number}`);
    Object.assign(this.part(".revisit a"), { textContent: section.title, href: `#${section.id}` });

    this.form.addEventListener("submit", event => {
      event.preventDefault();
      this.check();
    });
    this.form.addEventListener("input", () => this.say("", ""));
    this.part(".reveal").addEventListener("click", () => {
      this.showSolution();
      this.part(".solution").focus();
    });
    this.part(".another").addEventListener("click", () => {
      this.index = (this.index + 1) % variants.length;
      this.ask();
      this.part("h3").focus();
    });
  }

  get variant() {
    return this.variants[this.index];
  }

  part(selector) {
    return this.form.querySelector(selector);
  }

  fill(selector, html) {
    MathJax.typesetClear?.([this.part(selector)]);
    this.part(selector).innerHTML = html;
    MathJax.typeset?.([this.part(selector)]);
    markWhatScrolls(this.part(selector));
  }

  ask() {
    const { text, figure, options, instruction } = this.variant;
    this.fill(".asked", text);
    if (figure) this.part(".asked").append(Object.assign(new Image(), { src: figure[0], alt: figure[1] }));
    const choices = Object.entries(options).map(([letter, option]) =>
      `<label><input type="radio" name="answer" value="${letter}"><span>${option}</span></label>`);
    // A phone's keypad for numbers may lack the minus sign and the slash, so this is a box for text.
    const box = '<label>Answer <input name="answer" autocomplete="off" autocapitalize="off" spellcheck="false"></label>';
    this.part("legend").textContent = instruction;
    this.fill(".inputs", choices.join("") || box);
    this.part(".solution").hidden = true;
    this.say("", "");
  }

  check() {
    const { answer, mistakes, rtol } = this.variant;
    const isChoice = typeof answer === "string";
    const typed = new FormData(this.form).get("answer") ?? "";
    const given = isChoice ? typed : readNumber(typed);
    if (isChoice ? !given : !Number.isFinite(given)) {
      return this.say("", isChoice ? "Choose an option first." : "Type a number, such as -3, 0.5 or 1/2.");
    }
    const matches = value =>
      isChoice ? given === value : Math.abs(given - value) <= rtol * Math.abs(value) + 1e-9;
    const mistake = mistakes.find(([value]) => matches(value));
    if (mistake) return this.say("wrong", `<strong>${isChoice ? "Not this option" : "Not yet"}.</strong> ${mistake[1]}`);
    if (matches(answer)) this.say("right", "<strong>Right.</strong> Compare your working with ours, below.");
    else this.say("wrong", "<strong>Not right.</strong> The worked solution is below.");
    this.showSolution();
  }

  say(tone, html) {
    Object.assign(this.part(".verdict"), { className: `verdict ${tone}`, innerHTML: html });
  }

  showSolution() {
    const { answer, options, solution } = this.variant;
    const key = options[answer] ?? String(Number(answer.toPrecision(6))).replace("-", "−");
    this.part(".solution").hidden = false;
    this.fill(".solution", `<p><strong>Answer:</strong> ${key}</p>${solution}`);
  }
}

addEventListener("load", async () => {
  await MathJax.startup?.promise;
  PRACTICE.forEach((pool, index) => {
    const question = new PracticeQuestion(pool, index + 1);
    document.getElementById("practice-questions").append(question.form);
    question.ask();
  });
});
