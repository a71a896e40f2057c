// Runs in an embedded V8, after MathJax's own files. It has no access to files or the network.
const { adaptors, handlers, input, output, mathjax } = MathJax._;
const adaptor = adaptors.liteAdaptor.liteAdaptor();
handlers.html_ts.RegisterHTMLHandler(adaptor);

// What JupyterLab loads, without `html` and `action`, which make links, classes and styles.
const PACKAGES = `base ams amscd bbox boldsymbol braket cancel cases centernot color empheq enclose
  extpfeil gensymb mathtools mhchem newcommand textcomp textmacros unicode upgreek verb`;
const tex = new input.tex_ts.TeX({
  packages: PACKAGES.split(/\s+/),
  formatError: (_, error) => { throw error; },
});
const svg = new output.svg_ts.SVG({ fontCache: "global", font: new output.svg.fonts.tex_ts.TeXFont() });
const page = mathjax.mathjax.document("", { InputJax: tex, OutputJax: svg });

const DEFINED_IN = ["new-Command", "new-Environment", "new-Delimiter", "ams-declare-ops", "mathtools-paired-delims"];

// One student's macros, colours and labels must never reach another's formulas.
function forget() {
  const { handlers, packageData } = tex.parseOptions;
  for (const name of DEFINED_IN) handlers.retrieve(name).map.clear();
  packageData.get("color").model.userColors.clear();
  tex.reset();
}

function draw(source, display, definitions) {
  forget();
  for (const definition of definitions) {
    try { page.convert(definition, { end: 20 }); } catch { /* it is shown as text where it stands */ }
  }
  tex.reset();
  svg.clearFontCache();
  try {
    const formula = adaptor.innerHTML(page.convert(source, { display }));
    const glyphs = adaptor.childNodes(svg.fontCache.getCache());
    const outline = (glyph) => ["id", "d"].map((name) => adaptor.getAttribute(glyph, name));
    return { svg: formula, glyphs: Object.fromEntries(glyphs.map(outline)) };
  } catch (error) {
    return { error: String(error.message) };
  }
}

function drawAll(formulas) {
  return formulas.map((formula) => draw(...formula));
}
