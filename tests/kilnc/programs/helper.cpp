// Knows nothing of kernels.
extern "C" int weight(int n);

int helper(int n) { return 100 * weight(n); }
