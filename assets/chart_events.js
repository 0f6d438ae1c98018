// Streamlit hears only a chart's selections. This reports a zoom, or the frame at which an animation rests.
const REST_MILLISECONDS = 900; // longer than any frame is shown in play

export default function ({ data, setTriggerValue }) {
  let timer;
  const report = (value, delay) => {
    clearTimeout(timer);
    timer = setTimeout(() => setTriggerValue("report", { value }), delay);
  };
  const listeners = {
    zoom: {
      plotly_doubleclick: () => report("", 100),
      plotly_relayout: (change) => {
        const find = (pattern) => Object.entries(change).find(([name]) => pattern.test(name))?.[1];
        const ends = [find(/^xaxis\d*\.range\[0\]$/), find(/^xaxis\d*\.range\[1\]$/)];
        if (find(/^xaxis\d*\.autorange$/)) report("", 100);
        else if (!ends.includes(undefined)) report(ends.join("~"), 100);
      },
    },
    epoch: { plotly_animatingframe: ({ name }) => report(name.split(" ").pop(), REST_MILLISECONDS) },
  }[data.kind];

  // A chart is replaced whenever its figure changes, so it is looked for each time that the pointer goes down.
  const charts = data.charts.map((key) => `.st-key-${key} .js-plotly-plot`).join();
  const attach = (event) => {
    const plot = event.target.closest(charts);
    for (const [name, listener] of Object.entries(plot?.on ? listeners : {})) {
      if (plot[name]) plot.removeListener(name, plot[name]);
      plot.on(name, (plot[name] = listener));
    }
  };
  window.nextppCharts?.[data.kind]?.abort();
  const listening = new AbortController();
  window.nextppCharts = { ...window.nextppCharts, [data.kind]: listening };
  document.addEventListener("pointerdown", attach, { capture: true, signal: listening.signal });
  return () => listening.abort();
}
