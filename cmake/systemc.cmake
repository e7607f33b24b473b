# Makes PkgConfig::SMEMSIM_SYSTEMC, for the build and for the installed package. The name is our own, so that
# the way in which a user's project finds SystemC is left alone.
pkg_check_modules(SMEMSIM_SYSTEMC QUIET IMPORTED_TARGET systemc)
if(SMEMSIM_SYSTEMC_FOUND)
  # Debian builds SystemC as C++17, and its link-time check refuses any other value.
  set_property(TARGET PkgConfig::SMEMSIM_SYSTEMC PROPERTY INTERFACE_COMPILE_DEFINITIONS SC_CPLUSPLUS=201703L)
endif()
