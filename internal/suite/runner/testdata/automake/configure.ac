AC_INIT([cases], [1])
AM_INIT_AUTOMAKE([foreign])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CONFIG_FILES([Makefile sub/Makefile serial/Makefile])
AC_OUTPUT
