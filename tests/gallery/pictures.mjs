// Compares a page's canvas with the host's picture, and with its own earlier one.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { build } from './suite.mjs';

/** @typedef {import('./visit.mjs').Visit} Visit */

/** @type {[number, number]} */
export const canvas = [48, 32];

/** Settings for a quick picture that is the same on any device. */
export const still = 'detail=full&samples=2';
export const wholeSet = `place=whole-set&${still}`;

/**
 * The picture from the host's own code: `debug` calls the functions that Clang compiled.
 * @param {string} scene
 * @param {string} settings as in a URL
 */
function drawOnHost(scene, settings) {
  const folder = mkdtempSync(join(tmpdir(), 'kiln-gallery-'));
  try {
    const png = join(folder, 'host.png');
    const options = [`png=${png}`, 'frames=1', `size=${canvas.join('x')}`, ...settings.split('&')];
    execFileSync(join(build, 'bin/kiln_gallery'), [scene, ...options], {
      env: { ...process.env, KILN_BACKEND: 'debug' },
    });
    return readFileSync(png);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/**
 * The percentage of pixels in which some channel differs by more than 4 in 255.
 * @param {number[]} a
 * @param {number[]} b
 */
function percentUnlike(a, b) {
  assert.equal(a.length, b.length);
  const unlike = a.flatMap((byte, at) => (Math.abs(byte - b[at]) > 4 ? [Math.floor(at / 3)] : []));
  return (100 * new Set(unlike).size) / (a.length / 3);
}

/**
 * Devices round differently, and where a picture is chaotic, as at the set's edge or along a path
 * of many bounces, the last bit decides a pixel. So 1% of them may differ.
 * @param {number[]} picture
 * @param {number[]} expected
 */
export function expectAlike(picture, expected) {
  const percent = percentUnlike(picture, expected);
  assert.ok(percent <= 1, `${percent.toFixed(1)}% of the pixels are unlike those expected`);
}

/**
 * @param {Visit} visit
 * @param {string} scene
 * @param {string} settings
 */
export async function expectLikeHost(visit, scene, settings) {
  const onHost = await visit.decode(drawOnHost(scene, settings));
  expectAlike(await visit.picture(), onHost);
}

/**
 * @param {Visit} visit
 * @param {() => Promise<unknown>} act
 */
export async function expectChange(visit, act) {
  const before = await visit.picture();
  await visit.redraw(act);
  const percent = percentUnlike(before, await visit.picture());
  assert.ok(percent > 20, `only ${percent.toFixed(1)}% of the pixels changed`);
}
