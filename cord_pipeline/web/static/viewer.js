// A zoomable, paged image with boxes on it. Its markup is the `viewer` macro of parts.html.

const MARGIN = 24;
const ZOOM_STEP = 1.25;
const MAX_SCALE = 8;
const READABLE_LINE = 30; // pixels on the screen

export function createViewer(root, onPick = () => {}) {
  const part = (selector) => root.querySelector(selector);
  const [scroll, sheet, paper, image] = [".viewer-scroll", ".viewer-sheet", ".viewer-page", "img"].map(part);
  let sources = Array.from({ length: Number(root.dataset.pages) }, (_, number) => `${root.dataset.address}/${number}`);
  let page = -1;
  let turns = 0;
  // "page", "width" or a scale. A whole page is too small to read on a phone.
  const usualZoom = () => sessionStorage.getItem("fit") ?? (matchMedia("(max-width: 640px)").matches ? "width" : "page");
  let zoom = usualZoom();
  let scale = 1;
  let regions = [];
  let chosen = null;
  let sought = []; // regions to mark and zoom to
  let isEnhanced = false;

  function fitting(width, height) {
    const across = (scroll.offsetWidth - 2 * MARGIN - 16) / width;
    return zoom === "width" ? across : Math.min(across, (scroll.offsetHeight - 2 * MARGIN - 2) / height);
  }

  function layOut() {
    const { naturalWidth, naturalHeight } = image;
    if (!naturalWidth) return;
    const [width, height] = turns % 2 ? [naturalHeight, naturalWidth] : [naturalWidth, naturalHeight];
    scale = typeof zoom === "number" ? zoom : fitting(width, height);
    Object.assign(sheet.style, { width: `${width * scale}px`, height: `${height * scale}px` });
    Object.assign(paper.style, {
      width: `${naturalWidth * scale}px`,
      height: `${naturalHeight * scale}px`,
      rotate: `${turns * 90}deg`,
    });
    part("[data-show=zoom]").textContent = `${Math.round(scale * 100)}%`;
  }

  // Moves the paper's own grey to the middle, and stretches what is around it.
  function enhance() {
    image.style.filter = "";
    if (!isEnhanced || !image.naturalWidth) return;
    const { naturalWidth: width, naturalHeight: height } = image;
    const sample = new OffscreenCanvas(16, 16).getContext("2d");
    sample.drawImage(image, width / 4, height / 4, width / 2, height / 2, 0, 0, 16, 16);
    const greens = sample.getImageData(0, 0, 16, 16).data.filter((_, index) => index % 4 === 1).sort();
    image.style.filter = `grayscale(1) brightness(${155 / Math.max(16, greens[128])}) contrast(3)`;
  }

  // Extraction services give a box in shares of the page.
  function inPixels({ box }) {
    const size = [image.naturalWidth, image.naturalHeight];
    return Math.max(...box) <= 1 ? box.map((edge, at) => edge * size[at % 2]) : box;
  }

  function drawBox(region) {
    const [left, top, right, bottom] = inPixels(region);
    const [pageWidth, pageHeight] = [image.naturalWidth, image.naturalHeight];
    const box = document.createElement("div");
    box.className = region === chosen || sought.includes(region) ? "viewer-box chosen" : "viewer-box";
    Object.assign(box.style, {
      left: `${(100 * left) / pageWidth}%`,
      top: `${(100 * top) / pageHeight}%`,
      width: `${(100 * (right - left)) / pageWidth}%`,
      height: `${(100 * (bottom - top)) / pageHeight}%`,
    });
    box.addEventListener("click", () => onPick(region));
    return box;
  }

  function drawBoxes() {
    for (const box of root.querySelectorAll(".viewer-box")) box.remove();
    if (!image.complete || !image.naturalWidth) return;
    const all = new Set([...regions, ...sought, chosen]);
    paper.append(...[...all].filter((region) => region && (region.page ?? 0) === page).map(drawBox));
    part(".chosen")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  // Near enough to read a line, and far enough to see every place and the captions beside them.
  function showSought() {
    const boxes = sought.filter((region) => region.page === page).map(inPixels);
    if (!boxes.length || !image.complete || !image.naturalWidth) return;
    const [left, top, right, bottom] = [Math.min, Math.min, Math.max, Math.max].map((end, at) => end(...boxes.map((box) => box[at])));
    const line = Math.max(1, Math.min(...boxes.map((box) => box[3] - box[1])));
    const across = scroll.clientWidth / image.naturalWidth;
    const whole = 0.8 * Math.min(scroll.clientWidth / (right - left), scroll.clientHeight / (bottom - top));
    zoom = Math.min(whole, 2 * across, Math.max(0.9 * across, READABLE_LINE / line));
    layOut();
    scroll.scrollTo(MARGIN + (scale * (left + right) - scroll.clientWidth) / 2, MARGIN + (scale * (top + bottom) - scroll.clientHeight) / 2);
  }

  function turnTo(wanted) {
    if (wanted === page || wanted < 0 || wanted >= sources.length) return;
    page = wanted;
    image.src = sources[page];
    part("[data-show=page]").textContent = `Page ${page + 1} of ${sources.length}`;
    scroll.scrollTo(0, 0);
    drawBoxes();
  }

  // The point under the pointer, or else the middle, stays where it is.
  function zoomBy(factor, pointer) {
    const frame = scroll.getBoundingClientRect();
    const x = pointer?.clientX ?? frame.left + frame.width / 2;
    const y = pointer?.clientY ?? frame.top + frame.height / 2;
    const before = sheet.getBoundingClientRect();
    zoom = Math.min(MAX_SCALE, Math.max(0.05, scale * factor));
    layOut();
    const after = sheet.getBoundingClientRect();
    scroll.scrollBy(
      after.left + ((x - before.left) / before.width) * after.width - x,
      after.top + ((y - before.top) / before.height) * after.height - y,
    );
    if (!pointer) part(".chosen")?.scrollIntoView({ block: "center", inline: "center" });
  }

  const actions = {
    previous: () => turnTo(page - 1),
    next: () => turnTo(page + 1),
    in: () => zoomBy(ZOOM_STEP),
    out: () => zoomBy(1 / ZOOM_STEP),
    fit() {
      zoom = zoom === "page" ? "width" : "page";
      sessionStorage.setItem("fit", zoom);
      layOut();
    },
    contrast() {
      isEnhanced = !isEnhanced;
      enhance();
    },
    rotate() {
      turns = (turns + 1) % 4;
      layOut();
    },
  };

  function showImage(isThere) {
    sheet.hidden = !isThere;
    part(".viewer-empty").hidden = isThere;
    enhance();
    layOut();
    drawBoxes();
    showSought();
  }

  image.addEventListener("load", () => showImage(true));
  image.addEventListener("error", () => showImage(false));
  for (const button of root.querySelectorAll("[data-do]")) {
    button.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus
    button.addEventListener("click", actions[button.dataset.do]);
  }
  scroll.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomBy(Math.exp(-event.deltaY / 400), event);
  }, { passive: false });
  sheet.addEventListener("mousedown", (event) => event.preventDefault());
  sheet.addEventListener("mousemove", (event) => {
    if (event.buttons === 1) scroll.scrollBy(-event.movementX, -event.movementY);
  });
  new ResizeObserver(layOut).observe(root);
  turnTo(0);

  return {
    // Shows another document, given the address of each page. The last one's image goes at once.
    open(addresses, first = 0) {
      if (String(addresses) === String(sources)) return;
      [sources, page, turns, chosen, regions] = [addresses, -1, 0, null, []];
      sheet.hidden = true;
      part(".viewer-empty").hidden = sources.length > 0;
      part(".viewer-tools span").hidden = sources.length < 2;
      if (sources.length) turnTo(first < sources.length ? first : 0);
      else image.removeAttribute("src");
      if (sources.length && image.complete && image.naturalWidth) showImage(true); // it was loaded ahead
    },
    // Marks these regions and zooms to them. With none, it shows the whole page.
    zoomTo(places) {
      [sought, zoom, turns] = [places, usualZoom(), 0];
      if (places.length) turnTo(places[0].page);
      layOut();
      drawBoxes();
      showSought();
    },
    // Each region is { box: [left, top, right, bottom], page }; `others` can be clicked.
    highlight(region, others = []) {
      const hasMoved = String([region?.page, region?.box]) !== String([chosen?.page, chosen?.box]);
      [chosen, regions] = [region, others];
      if (region && hasMoved) turnTo(region.page ?? 0);
      drawBoxes();
    },
    // For `bindKeys`.
    shortcuts: {
      "[": actions.previous,
      "]": actions.next,
      "+": actions.in,
      "=": actions.in,
      "-": actions.out,
      0: actions.fit,
      r: actions.rotate,
      c: actions.contrast,
      "Shift+ArrowUp": () => scroll.scrollBy(0, -120),
      "Shift+ArrowDown": () => scroll.scrollBy(0, 120),
      "Shift+ArrowLeft": () => scroll.scrollBy(-120, 0),
      "Shift+ArrowRight": () => scroll.scrollBy(120, 0),
    },
  };
}
