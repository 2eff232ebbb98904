# For rattler-build. It packs the archive that KILN_ARCHIVE names, and so needs the glibc that that was
# built on. scripts/package makes both.
package:
  name: kiln
  version: ${{ env.get("KILN_VERSION") }}

source:
  path: ${{ env.get("KILN_ARCHIVE") }}

build:
  script: cp -a bin include lib share "$PREFIX"
  dynamic_linking:
    missing_dso_allowlist: ["*"]

requirements:
  run:
    - __glibc >=2.36
    - clangxx >=19,<23
    - libstdcxx >=12
    - libzlib
    - sysroot_${{ target_platform }} >=2.34
    - zstd

tests:
  - files:
      recipe: [squares.cpp]
    script:
      - kilnc clang++ -O2 squares.cpp -o squares
      - KILN_BACKEND=cpu ./squares

about:
  summary: Ordinary C++ functions as kernels on GPUs and CPUs
  license: MIT AND Apache-2.0 WITH LLVM-exception AND BSD-2-Clause
  license_file: [share/doc/kiln/LICENSE, share/doc/kiln/NOTICES.md]
