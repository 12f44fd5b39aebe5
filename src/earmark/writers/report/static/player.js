const audio = document.querySelector("audio");
const playhead = document.querySelector("#playhead");
const details = document.querySelector("#details");
const timeline = document.querySelector(".timeline");
const words = [...document.querySelectorAll(".words button")].map((button) => ({
  button,
  ...JSON.parse(button.dataset.word),
}));
const MARGIN = 0.05;
let stopAt = Infinity;

function describe(word) {
  const values = { score: word.score, confidence: word.confidence, ...word.evidence };
  const known = Object.entries(values).filter(([, value]) => value !== null);
  const verdict = word.kept ? "kept" : word.evidence ? "dropped" : "dropped as a filler or a slip";
  return `“${word.text}” ${verdict}: ${known.map(([name, value]) => `${name} ${value.toFixed(2)}`).join(", ")}`;
}

function follow() {
  const now = audio.currentTime;
  if (now >= stopAt) audio.pause();
  for (const word of words) word.button.classList.toggle("playing", !audio.paused && word.start <= now && now < word.end);
  if (playhead) {
    playhead.setAttribute("transform", `translate(${now})`);
    timeline.scrollLeft = (now / audio.duration) * timeline.scrollWidth - timeline.clientWidth / 2;
  }
  if (audio.paused) stopAt = Infinity;
  else requestAnimationFrame(follow);
}

audio?.addEventListener("play", follow);
for (const word of words) {
  word.button.addEventListener("click", () => {
    const { plays } = word.button.parentElement.dataset;
    if (details) details.textContent = describe(word);
    if (!audio || word.start === null || plays === "nothing") return;
    audio.currentTime = Math.max(0, word.start - MARGIN);
    stopAt = plays === "word" ? word.end + MARGIN : Infinity;
    audio.play();
  });
}

// The words are one stop for the Tab key, and the arrow keys move among them.
words.forEach(({ button }, n) => {
  button.tabIndex = n ? -1 : 0;
  button.addEventListener("keydown", ({ key }) => {
    const next = words[n + { ArrowLeft: -1, ArrowRight: 1 }[key]]?.button;
    if (!next) return;
    for (const word of words) word.button.tabIndex = word.button === next ? 0 : -1;
    next.focus();
  });
});

document.querySelector("#shade")?.addEventListener("change", ({ target: { value: name } }) => {
  const values = words.map((word) => (name ? word.evidence?.[name] : word.score));
  const known = values.filter((value) => value !== undefined);
  const low = known.reduce((a, b) => Math.min(a, b), 0);
  const high = known.reduce((a, b) => Math.max(a, b), 1);
  words.forEach((word, n) => word.button.style.setProperty("--shade", ((values[n] ?? low) - low) / (high - low)));
});
