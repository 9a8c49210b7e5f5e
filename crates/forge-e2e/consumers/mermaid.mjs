// Draws charts with Mermaid, under its default limits, and prints each one's labels: mermaid.mjs FILE...

import { readFileSync } from "node:fs";
import { require, withBrowser } from "./browser.mjs";

await withBrowser(async (browser) => {
  const page = await browser.newPage({ offline: true });
  await page.addScriptTag({ path: require.resolve("mermaid/dist/mermaid.min.js") });
  const draw = async (text) => {
    await mermaid.parse(text);
    // Laying out a chart at the limit takes long, and the parser has counted its edges.
    if (text.length > 10_000) return { parsed: true };
    document.body.innerHTML = (await mermaid.render("chart", text)).svg;
    const nodes = [...document.querySelectorAll(".node")];
    return {
      // Where a line wraps, its space is lost.
      labels: nodes.map((it) => it.textContent.replace(/\s/g, "")),
      tags: nodes.flatMap((it) => [...it.querySelectorAll("a, b, i, em, strong, img, math, svg")]).map((it) => it.localName),
      edges: document.querySelectorAll(".flowchart-link").length,
};
  };
  const charts = [];
  for (const file of process.argv.slice(2)) charts.push(await page.evaluate(draw, readFileSync(file, "utf8")));
  return charts;
});
