const int weights[] = {2, 3, 5, 7};

int weight(int n) { return weights[n]; }
