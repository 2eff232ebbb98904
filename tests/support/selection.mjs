// Chooses among the tests that Node.js runs, by GoogleTest's filters and shards, as scripts/test gives them.
import { after } from 'node:test';

after(() => {}); // This starts the reporters, which must write even if no test is chosen.

export const [build, filter = '*'] = process.argv.slice(2);
const { GTEST_SHARD_INDEX = '0', GTEST_TOTAL_SHARDS = '1' } = process.env;
let matches = 0;

/**
 * @param {string} name
 * @param {string} patterns with `*` and `?`, and colons between
 */
function fits(name, patterns) {
  const escaped = patterns.replace(/[^\w*?:]/g, '\\$&');
  const choices = escaped.replaceAll('*', '.*').replaceAll('?', '.').replaceAll(':', '|');
  return new RegExp(`^(?:${choices})$`).test(name);
}

/** @param {string} name */
export function isWanted(name) {
  const [wanted, unwanted = ''] = filter.split(/-(.*)/);
  return fits(name, wanted || '*') && !fits(name, unwanted);
}

export const isOurTurn = () => matches++ % Number(GTEST_TOTAL_SHARDS) === Number(GTEST_SHARD_INDEX);
