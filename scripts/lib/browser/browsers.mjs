// Starts the browsers that are installed, with WebGPU and WebGL on.
import { existsSync } from 'node:fs';
import { machine, tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';

/** @param {string[]} names */
function onPath(names) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const candidates = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  return candidates.find((candidate) => existsSync(candidate));
}

/**
 * @param {string} variable
 * @param {string[]} names
 */
function findProgram(variable, names) {
  const path = process.env[variable] || onPath(names);
  if (!path) throw new Error(`${names[0]} is not on PATH; install it, or set ${variable} to it`);
  return path;
}

/** Whether Chromium draws with a GPU, or else with SwiftShader. */
export const usesGpu =
  process.env.CI !== 'true' && ['/dev/dri/renderD128', '/dev/nvidiactl'].some((path) => existsSync(path));

function findChromium() {
  // The headless shell has no windows or toolbars to draw in software, and starts in half the time.
  const shell = usesGpu || process.env.CHROMIUM ? undefined : onPath(['chromium-headless-shell']);
  if (!shell) return { path: findProgram('CHROMIUM', ['chromium', 'chromium-browser', 'google-chrome']), flags: [] };
  // Its crash handler is what turns a Wasm access out of bounds into a trap. Without it, the page dies.
  const dumps = join(tmpdir(), `kiln-crash-dumps-${process.getuid?.()}`);
  return { path: shell, flags: ['--enable-crash-reporter', `--crash-dumps-dir=${dumps}`] };
}

function graphicsFlags() {
  if (usesGpu) return ['--use-angle=vulkan', '--ignore-gpu-blocklist'];
  return [
    '--use-vulkan=swiftshader',
    '--use-angle=swiftshader',
    // SwiftShader takes seconds to compile its own clearing of shared memory. Dawn's is a loop.
    '--disable-dawn-features=use_vulkan_zero_initialize_workgroup_memory_extension',
  ];
}

export async function launchChromium() {
  const { chromium } = await import('playwright-core');
  const { path, flags } = findChromium();
  return chromium.launch({
    executablePath: path,
    args: [
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      // A software device on a busy machine can take longer than the watchdog allows.
      '--disable-gpu-watchdog',
      '--enable-unsafe-webgpu',
      '--enable-features=Vulkan',
      ...graphicsFlags(),
      ...flags,
    ],
  });
}

/** @param {NodeJS.ProcessEnv} env which names a display, since headless Firefox has no WebGPU */
export async function launchFirefox(env) {
  // Playwright drives only its own build of Firefox.
  const { launch } = await import('puppeteer-core');
  return launch({
    browser: 'firefox',
    executablePath: findProgram('FIREFOX', ['firefox-esr', 'firefox']),
    headless: false,
    env,
    timeout: 180_000,
    extraPrefsFirefox: {
      'dom.webgpu.enabled': true,
      'gfx.webgpu.ignore-blocklist': true,
      'webgl.force-enabled': true,
    },
  });
}

/** WebKitGTK's MiniBrowser, which distributions keep among the libraries. */
export function findWebKit() {
  const parents = [`/usr/lib/${machine()}-linux-gnu`, '/usr/libexec', '/usr/lib'];
  const folders = ['webkit2gtk-4.1', 'webkitgtk-6.0'].flatMap((name) => parents.map((parent) => join(parent, name)));
  const installed = folders.map((folder) => join(folder, 'MiniBrowser')).find((path) => existsSync(path));
  return process.env.WEBKIT || installed || findProgram('WEBKIT', ['MiniBrowser']);
}
