# What kilnc and the run-time library have in common.
kiln_sources(core_sources support ir image passes)
add_library(kiln_core OBJECT ${core_sources})
kiln_internal_target(kiln_core)
