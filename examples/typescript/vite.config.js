export default {
  // Vite leaves `using` as it is unless it has a target, and Safari cannot read that.
  oxc: { target: 'es2022' },
  build: { rolldownOptions: { input: ['index.html', 'still.html'] } },
};
