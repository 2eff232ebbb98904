// A display for the browsers that cannot run headless.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

/**
 * The user's display, or else a virtual one, which ends at `close` or with this process.
 * @returns {Promise<{env: NodeJS.ProcessEnv, close(): void}>} `env` is for a program that uses it
 */
export function openDisplay() {
  if (process.env.DISPLAY) return Promise.resolve({ env: process.env, close() {} });
  // A server that resets sends xvfb-run a signal, which can make it lose track of its command.
  const server = ['--auto-servernum', '--server-args=-screen 0 1280x1024x24 -noreset'];
  const untilInputEnds = ['sh', '-c', 'echo "$DISPLAY $XAUTHORITY"; exec cat'];
  const child = spawn('xvfb-run', [...server, ...untilInputEnds], { stdio: ['pipe', 'pipe', 'inherit'] });
  return new Promise((resolve, reject) => {
    child.on('error', (error) => reject(new Error(`the browser needs a display or xvfb-run: ${error.message}`)));
    child.on('exit', (status) => reject(new Error(`xvfb-run ended with status ${status}`)));
    createInterface(child.stdout).once('line', (line) => {
      const [DISPLAY, ...path] = line.split(' ');
      resolve({ env: { ...process.env, DISPLAY, XAUTHORITY: path.join(' ') }, close: () => child.stdin.end() });
    });
  });
}
