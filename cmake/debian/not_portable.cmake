message(WARNING "This build needs a processor with AVX2, and its package refuses to install on any other. "
  "For a package to give to others, configure with -DSMEMSIM_PORTABLE=ON.")
