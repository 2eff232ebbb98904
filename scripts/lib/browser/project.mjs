// A user's project, in a temporary folder, with the npm package installed from its archive.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../../..', import.meta.url));

export class Project {
  /**
   * @param {string} build kiln's, with the package in it
   * @param {string[]} sources folders of the checkout, whose files it gets
   */
  constructor(build, ...sources) {
    this.build = resolve(build);
    this.folder = mkdtempSync(join(tmpdir(), 'kiln-project-'));
    process.once('exit', () => rmSync(this.folder, { recursive: true, force: true }));
    for (const source of sources) cpSync(join(root, source), this.folder, { recursive: true });
    this.archive = this.path(this.run('npm', 'pack', '--silent', join(this.build, 'npm')).trim());
    mkdirSync(this.path('node_modules/kiln'), { recursive: true });
    this.run('tar', '--extract', '--file', this.archive, '--directory', 'node_modules/kiln', '--strip-components=1');
  }

  /** @param {string} name */
  path(name) {
    return join(this.folder, name);
  }

  /** @type {(name: string, text: string) => void} */
  write(name, text) {
    writeFileSync(this.path(name), text);
  }

  /**
   * Gives what it prints. It finds kilnc, and the checkout's tools such as tsc.
   * @type {(program: string, ...words: string[]) => string}
   */
  run(program, ...words) {
    const PATH = [join(this.build, 'bin'), join(root, 'node_modules/.bin'), process.env.PATH].join(':');
    const env = { ...process.env, PATH };
    try {
      return execFileSync(program, words, { cwd: this.folder, env, encoding: 'utf8', stdio: 'pipe', timeout: 600_000 });
    } catch (error) {
      throw new Error(`${Object(error).message}${Object(error).stdout}`, { cause: error });
    }
  }

  /** @param {string} name of a .cpp file, without that ending */
  buildModule(name) {
    this.run('kilnc', '--module', 'clang++-22', `${name}.cpp`, '-o', `${name}.js`);
  }

  /**
   * Gives the folder of the site.
   * @param {string} name for that folder
   * @param {string[]} pages
   * @param {object} [options] for Vite's `build`
   */
  vite(name, pages, options = {}) {
    const build = { outDir: name, rolldownOptions: { input: pages }, ...options };
    this.write(`${name}.config.js`, `export default ${JSON.stringify({ build })};`);
    this.run('vite', 'build', '--config', `${name}.config.js`);
    return this.path(name);
  }
}
