// Serves one program to this machine alone.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { basename, extname, join } from 'node:path';

const isolation = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

/** @type {Record<string, string>} */
const types = { '': 'text/html', '.js': 'text/javascript', '.wasm': 'application/wasm' };

/** @param {object} settings */
async function harness(settings) {
  const script = await readFile(new URL('harness.js', import.meta.url), 'utf8');
  const json = JSON.stringify(settings).replaceAll('<', '\\u003c');
  return `<!doctype html><meta charset="utf-8"><title>kiln</title><link rel="icon" href="data:,">
    <canvas id="canvas"></canvas><script>const kilnSettings = ${json};\n${script}</script>`;
}

/**
 * Gives the address of a page that runs the program. The server does not keep Node.js running.
 * @param {string} folder whose files the page may load
 * @param {object} settings for harness.js
 * @param {{isolated: boolean}} options
 */
export async function serve(folder, settings, { isolated }) {
  const server = createServer(async (request, response) => {
    try {
      const { pathname } = new URL(request.url ?? '/', 'http://localhost');
      const name = basename(decodeURIComponent(pathname));
      const body = await (name ? readFile(join(folder, name)) : harness(settings));
      const type = types[extname(name)] ?? 'application/octet-stream';
      response.writeHead(200, { 'Content-Type': type, ...(isolated && isolation) }).end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  return `http://127.0.0.1:${port}/`;
}
