// usage: node serve.mjs FOLDER PORT
// Serves a folder to this machine alone, with isolation, until it is interrupted.
import { serveFolder } from './server.mjs';

const [folder, port] = process.argv.slice(2);
try {
  const { server, address } = await serveFolder(folder, { isolated: true, port: Number(port) });
  server.ref();
  console.log(`Open ${address} in a browser. Ctrl-C stops the server.`);
} catch (error) {
  console.error(`kiln: cannot serve on port ${port}; choose another with --port. ${error}`);
  process.exitCode = 2;
}
