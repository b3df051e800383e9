// Put before the page's own scripts by test_command.py. Once the page has loaded, it is replaced by what it showed.
/** @type {string[]} */
const pageErrors = [];
addEventListener('error', event => pageErrors.push(event.message));
addEventListener('securitypolicyviolation', event => pageErrors.push(event.blockedURI));

/** @type {(chart: any) => object} */
function describeChart(chart) {
  const {left, top, width, height} = chart.chartArea;
  const pixels = new Uint32Array(chart.ctx.getImageData(left, top, width, height).data.buffer);
  /** @type {(pixel: number) => string} */
  const hex = pixel => '#' + [0, 8, 16].map(shift => (pixel >> shift & 255).toString(16).padStart(2, '0')).join('');
  return {
    section: chart.canvas.closest('section').id,
    points: chart.data.datasets.map((/** @type {{data: object[]}} */ set) => set.data.length),
    colours: [...new Set(pixels)].filter(pixel => pixel >>> 24 === 255).map(hex),
  };
}

addEventListener('load', () => {
  document.body.textContent = encodeURIComponent(JSON.stringify({
    errors: pageErrors,
    title: document.title,
    tags: [...new Set([...document.querySelectorAll('body *')].map(found => found.localName))],
    summary: [...document.querySelectorAll('#summary tr')].map(row => [...row.children].map(cell => cell.textContent)),
    text: document.body.innerText,
    charts: Object.values(Chart.instances).map(describeChart),
  }));
});
