// Lets webgl_test.cpp take a WebGL context away, as a browser may.

addToLibrary({
  kiln_test_lose_newest_context__deps: ['$GL'],
  kiln_test_lose_newest_context: () => {
    const newest = GL.contexts.findLast((context) => context);
    newest?.GLctx.getExtension('WEBGL_lose_context')?.loseContext();
  },
});
