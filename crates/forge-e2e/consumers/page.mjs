// Reads a report in Chromium as a person would, and prints what was seen: page.mjs FILE QUERY...

import { pathToFileURL } from "node:url";
import { withBrowser } from "./browser.mjs";

const [file, ...queries] = process.argv.slice(2);
const address = pathToFileURL(file).href;

// The least contrast between any text and the first opaque background behind it, as WCAG reckons it.
function leastContrast() {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const known = new Map();
  const luminance = (colour) => {
    if (!known.has(colour)) {
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
      const linear = (it) => (it <= 10 ? it / 255 / 12.92 : ((it / 255 + 0.055) / 1.055) ** 2.4);
      const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map(linear);
      known.set(colour, 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05);
    }
    return known.get(colour);
  };
  const ground = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? ground(element.parentElement) : colour;
  };
  const hasText = (element) => [...element.childNodes].some((it) => it.nodeType === 3 && it.data.trim());
  const shown = [...document.body.querySelectorAll("*")].filter((it) => hasText(it) && it.checkVisibility());
  const contrast = (element) => {
    const ratio = luminance(getComputedStyle(element).color) / luminance(ground(element));
    return Math.max(ratio, 1 / ratio);
  };
  return Math.min(...shown.map(contrast));
}

await withBrowser(async (browser) => {
  const page = await browser.newPage();
  const seen = { requests: [], errors: [], searches: [], contrast: [], grounds: [] };
  page.on("request", (request) => request.url().startsWith(address) || seen.requests.push(request.url()));
  page.on("console", (message) => seen.errors.push(message.text()));
  page.on("pageerror", (error) => seen.errors.push(error.message));
  page.on("dialog", (dialog) => dialog.dismiss(seen.errors.push(dialog.message())));
  await page.goto(address);

  const rows = (page) => page.$$eval(".requirements tbody th > code", (ids) => ids.filter((it) => it.checkVisibility()).map((it) => it.textContent));
  const result = async () => ({ rows: await rows(page), status: await page.textContent("#found") });
  if (queries.length) {
    seen.first = await result();
    await page.keyboard.press("/");
    for (const query of queries) {
      await page.keyboard.insertText(query);
      seen.searches.push(await result());
      await page.keyboard.press("ControlOrMeta+A");
      await page.keyboard.press("Delete");
    }
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    seen.firstFilter = await result();
    await page.keyboard.press("Enter");
    if (await page.isVisible("#more")) await page.press("#more", "Enter");
    seen.more = await result();
    const plain = await browser.newPage({ javaScriptEnabled: false });
    await plain.goto(address);
    seen.rowsWithoutScript = (await rows(plain)).length;
    await plain.close();
  }

  await page.$$eval("details", (folds) => folds.forEach((it) => (it.open = true)));
  const texts = (selector) => page.$$eval(selector, (all) => all.map((it) => it.innerText.replace(/\s+/g, " ").trim()));
  seen.sections = await page.$$eval("section", (all) => Object.fromEntries(all.map((it) => [it.id, it.innerText.replace(/\s+/g, " ")])));
  seen.tags = await page.$$eval("body *", (all) => all.map((it) => it.localName).filter((it) => /^(script|img|iframe|link|style|form|object|marquee)$/.test(it)));
  seen.links = await page.$$eval("a", (all) => all.filter((it) => !document.getElementById(it.getAttribute("href").slice(1))).map((it) => it.href));
  seen.nodes = await page.$$eval(".graph g title", (all) => all.map((it) => it.textContent));
  seen.courses = await texts(".course");
  seen.steps = await texts(".timeline li > :first-child");
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    seen.contrast.push(await page.evaluate(leastContrast));
    seen.grounds.push(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
  }
  await page.setViewportSize({ width: 360, height: 700 });
  seen.narrowWidth = await page.evaluate(() => document.documentElement.scrollWidth);

  // Had markup got in, the policy would still refuse its script and its request.
  const before = structuredClone({ requests: seen.requests, errors: seen.errors });
  seen.refused = await page.evaluate(() => {
    const refused = new Set();
    const both = new Promise((resolve) => {
      addEventListener("securitypolicyviolation", (event) => refused.add(event.effectiveDirective).size === 2 && resolve());
      setTimeout(resolve, 10_000);
    });
    document.body.insertAdjacentHTML("beforeend", '<img src="beside-the-page.png" onerror="document.title = 1">');
    return both.then(() => [...refused].sort());
  });
  return { ...seen, ...before };
});
