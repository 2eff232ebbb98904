// One program on several devices or machines, with a process for each. docs/mpi.md is the manual.
// This needs no MPI header, but a program that uses it links with MPI.
#pragma once

#include "kiln/mpi/algorithms.hpp"
#include "kiln/mpi/split.hpp"
#include "kiln/mpi/split_buffer.hpp"
#include "kiln/mpi/world.hpp"
