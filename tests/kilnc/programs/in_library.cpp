// Launches from a shared library, and exits with its threads still there.
#include <cstdio>

extern "C" int alone();

int main() { std::printf("alone %d\n", alone()); }
