// Stands for a page on a static host: it loads the service worker's script, and then the program.
for (const src of ['kiln-isolate.js', ...(crossOriginIsolated ? ['kiln_page_cases.js'] : [])]) {
  document.head.append(Object.assign(document.createElement('script'), { src }));
}
