// Turns on cross-origin isolation for a site that cannot set its own headers, so that kiln's wasm
// back end can use every core. Put this file beside the page or in a folder above it, and load it
// ahead of the program:
//
//   <script src="kiln-isolate.js"></script>
//
// In the page it installs itself as a service worker, and reloads once. As that worker it adds the
// two headers to the site's pages and workers. It caches nothing.
(() => {
  /** @param {Request} request */
  const fetchIsolated = async (request) => {
    const response = await fetch(request);
    if (response.status === 0) return response; // A redirect, which the browser follows itself.
    const headers = new Headers(response.headers);
    headers.set('Cross-Origin-Opener-Policy', 'same-origin');
    headers.set('Cross-Origin-Embedder-Policy', 'require-corp');
    const { status, statusText } = response;
    return new Response(response.body, { status, statusText, headers });
  };

  /** @typedef {Event & {request: Request, respondWith(response: Promise<Response>): void}} Fetch */
  const serve = () =>
    addEventListener('fetch', (event) => {
      const { request } = /** @type {Fetch} */ (event);
      if (request.mode !== 'navigate' && !request.destination.endsWith('worker')) return;
      /** @type {Fetch} */ (event).respondWith(fetchIsolated(request));
    });

  /** @param {string} script */
  const install = async (script) => {
    // Where the headers do not help, as in a frame of another site, it must not reload for ever.
    const key = 'kiln-isolate reloaded';
    const hasReloaded = sessionStorage.getItem(key) !== null;
    sessionStorage.removeItem(key);
    if (crossOriginIsolated) return;
    if (hasReloaded) throw new Error('the browser did not isolate the page, even with the headers');
    if (!navigator.serviceWorker) throw new Error('it needs service workers, and so HTTPS');
    if (!location.href.startsWith(new URL('.', script).href)) {
      throw new Error('it must be beside the page, or in a folder above it');
    }
    await navigator.serviceWorker.register(script);
    await navigator.serviceWorker.ready;
    sessionStorage.setItem(key, '');
    location.reload();
  };

  if (typeof document === 'undefined') return serve();
  install(/** @type {HTMLScriptElement} */ (document.currentScript).src).catch((error) =>
    console.warn(`kiln-isolate.js: ${error.message}. The wasm back end will use one worker.`),
  );
})();
