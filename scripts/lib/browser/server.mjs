// Serves a folder, or one program, to this machine alone.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';

const isolation = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

/** @type {Record<string, string>} */
const types = {
  '.css': 'text/css',
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.png': 'image/png',
  '.svg': 'image/svg+xml',
  '.txt': 'text/plain; charset=utf-8',
  '.wasm': 'application/wasm',
  '.webp': 'image/webp',
};

/** @param {object} settings */
async function harness(settings) {
  const script = await readFile(new URL('harness.js', import.meta.url), 'utf8');
  const json = JSON.stringify(settings).replaceAll('<', '\\u003c');
  return `<!doctype html><meta charset="utf-8"><title>kiln</title><link rel="icon" href="data:,">
    <canvas id="canvas"></canvas><script>const kilnHarness = ${json};\n${script}</script>`;
}

/**
 * @typedef {object} Options
 * @property {boolean} isolated whether to send the headers for cross-origin isolation
 * @property {number} [port] by default, any free one
 * @property {string} [under] the path of the folder in the address, with a slash at each end
 * @property {() => Promise<string>} [index] makes the page at that path, in place of index.html
 */

/**
 * The server does not keep Node.js running.
 * @param {string} folder
 * @param {Options} options
 */
export async function serveFolder(folder, { isolated, port = 0, under = '/', index }) {
  const server = createServer(async (request, response) => {
    try {
      const { pathname } = new URL(request.url ?? '/', 'http://localhost');
      if (!pathname.startsWith(under)) throw new Error('not in the folder');
      // From the root, `..` can lead no further up.
      const name = join('/', decodeURIComponent(pathname.slice(under.length)));
      const file = join(folder, name === '/' ? 'index.html' : name);
      const body = await (name === '/' && index ? index() : readFile(file));
      const type = types[extname(file)] ?? 'application/octet-stream';
      response.writeHead(200, { 'Content-Type': type, ...(isolated && isolation) }).end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  await once(server.listen(port, '127.0.0.1').unref(), 'listening');
  const bound = /** @type {import('node:net').AddressInfo} */ (server.address());
  return { server, address: `http://127.0.0.1:${bound.port}${under}` };
}

/**
 * Gives the address of a page that runs a program.
 * @param {string} folder whose files the page may load
 * @param {object} settings for harness.js
 * @param {{isolated: boolean}} options
 */
export async function serve(folder, settings, { isolated }) {
  return (await serveFolder(folder, { isolated, index: () => harness(settings) })).address;
}
